/* The audit report. It is built as JSON, and the text is made from that. */
#ifndef AUDIT_REPORT_REPORT_H
#define AUDIT_REPORT_REPORT_H

#include "hashes/load.h"
#include "session/history.h"

int audit_report_build(const struct audit_hashes *hashes, const struct audit_files *files,
                       const char *pot, bool with_passwords, json_t **report);

void audit_report_print(FILE *out, const json_t *report);

#endif
