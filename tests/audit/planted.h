/* Checks any format's searchers: plants passwords in blocks of many shapes, and wants them back. */
#ifndef LULL_TESTS_AUDIT_PLANTED_H
#define LULL_TESTS_AUDIT_PLANTED_H

#include "formats/format.h"

struct planted {
    const struct audit_format *format;
    const char *hash;     /* lends its salt and the size of its digest */
    uint32_t candidates;  /* the most to search in a case; 40,000 overflow the buffer of hits */
    uint32_t decoys;      /* targets without a password, in the cases with many */
    uint32_t batch_items; /* on a device; 0 means 1,000 */
    /* Stands in for the format's `compute` when planting; may be NULL. */
    int (*oracle)(struct audit_hash *hash, const uint16_t *units, uint32_t length);
    const char *only_pattern; /* one of those in planted.c; NULL for all */
};

/* At every level of SIMD that the processor has. */
void planted_check_cpu(const struct planted *planted);

/* On every device, or only on the one that LULL_TEST_DEVICE names. Skips if there is none. */
void planted_check_devices(const struct planted *planted);

/* The format's `known` rows of ASCII passwords come out of parse, compute and print unchanged. */
void planted_check_known(const struct audit_format *format);

#endif
