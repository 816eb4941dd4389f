/* --show and --show=left, as John the Ripper prints them. */
#ifndef AUDIT_REPORT_SHOW_H
#define AUDIT_REPORT_SHOW_H

#include "hashes/load.h"

int audit_show(const struct audit_hashes *hashes, const char *pot, bool shows_left);

#endif
