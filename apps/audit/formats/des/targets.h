/* Lays out a salt's targets as filter.h describes. */
#ifndef AUDIT_FORMATS_DES_TARGETS_H
#define AUDIT_FORMATS_DES_TARGETS_H

#include "formats/format.h"

size_t audit_des_filter_bytes(const struct audit_targets *targets);
void audit_des_filter_fill(const struct audit_targets *targets, void *memory);

#endif
