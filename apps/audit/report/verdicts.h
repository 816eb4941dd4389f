/* One verdict for each account in the files, however many hashes its line has. */
#ifndef AUDIT_REPORT_VERDICTS_H
#define AUDIT_REPORT_VERDICTS_H

#include "hashes/load.h"
#include "report/coverage.h"
#include "report/list.h"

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

/* Accounts that the same searches have tried. */
struct audit_tested {
    json_t *summary;
    struct audit_list logins;
};

struct audit_verdicts {
    const struct audit_hashes *hashes;
    struct audit_line_verdict *lines;
    struct audit_coverage
        coverages[AUDIT_FORMAT_COUNT]; /* as in audit_formats; the caller's to find */

    struct audit_list untested;
    struct audit_tested *tested;
    size_t tested_count, tested_capacity;
};

/* Begins zeroed verdicts with the accounts that have no hash. Free them even after a failure. */
int audit_verdicts_begin(struct audit_verdicts *verdicts, const struct audit_hashes *hashes);
void audit_verdicts_free(struct audit_verdicts *verdicts);

void audit_verdicts_note(struct audit_verdicts *verdicts, const struct audit_table *table,
                         uint32_t account, enum audit_verdict verdict);

/* Makes the lists, and adds `accounts` to the report's summary. */
int audit_verdicts_finish(struct audit_verdicts *verdicts, json_t *summary);

/* Of an account whose password is not known. */
enum audit_verdict audit_verdict_of_unknown(const struct audit_coverage *coverage,
                                            const struct audit_account *account);

#endif
