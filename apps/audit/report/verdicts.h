/* One verdict for each account in the files, however many hashes its line has. */
#ifndef AUDIT_REPORT_VERDICTS_H
#define AUDIT_REPORT_VERDICTS_H

#include "hashes/load.h"
#include "report/coverage.h"

/* Of a line's hashes, the one with the last of these counts. */
enum audit_verdict {
    AUDIT_NO_VERDICT,
    AUDIT_LACKS_HASH,
    AUDIT_UNTESTED,
    AUDIT_PARTLY_TESTED, /* only by searches that did not end */
    AUDIT_TESTED,
    AUDIT_WEAK,
    AUDIT_EMPTY,
    AUDIT_VERDICTS,
};

struct audit_verdicts;

/* Begins with the accounts that have no hash. */
int audit_verdicts_create(const struct audit_hashes *hashes, struct audit_verdicts **verdicts);
void audit_verdicts_destroy(struct audit_verdicts *verdicts);

void audit_verdicts_note(struct audit_verdicts *verdicts, const struct audit_table *table,
                         uint32_t account, enum audit_verdict verdict);

/* Adds `accounts`, `tested` and `untested` to the report. `coverages` are as in audit_formats. */
int audit_verdicts_report(const struct audit_verdicts *verdicts,
                          const struct audit_coverage *coverages, json_t *report);

/* Of an account whose password is not known. */
enum audit_verdict audit_verdict_of_unknown(const struct audit_coverage *coverage,
                                            const struct audit_account *account);

#endif
