/* The audit report. Its parts are JSON, and the text is made from those. */
#ifndef AUDIT_REPORT_REPORT_H
#define AUDIT_REPORT_REPORT_H

#include "report/verdicts.h"

struct audit_report {
    json_t *summary; /* all but the lists */
    struct audit_list weak, empty, lm_stored;
    struct audit_verdicts verdicts;

    /* What the lists are described from. The arrays are as in audit_formats. */
    bool with_passwords;
    struct audit_passwords passwords[AUDIT_FORMAT_COUNT];
};

/* Fills in a zeroed report, which refers to `hashes`. Free it even after a failure. */
int audit_report_build(struct audit_report *report, const struct audit_hashes *hashes,
                       const struct audit_files *files, const char *pot, bool with_passwords);
void audit_report_free(struct audit_report *report);

/* These fail only for want of memory. The caller checks `out`. */
int audit_report_print_text(FILE *out, const struct audit_report *report);
int audit_report_print_json(FILE *out, const struct audit_report *report);

#endif
