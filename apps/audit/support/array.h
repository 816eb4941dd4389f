/* Arrays that grow, and the checksum that tells whether inputs have changed. */
#ifndef AUDIT_SUPPORT_ARRAY_H
#define AUDIT_SUPPORT_ARRAY_H

#include "support/error.h"

#include <stddef.h>
#include <stdint.h>

#define AUDIT_COUNT(array) (sizeof(array) / sizeof *(array))

/* Makes room for `needed` items in the array whose pointer `array` points to. */
int audit_reserve(void *array, size_t *capacity, size_t needed, size_t item_size);

/* Bytes, addressed by 32-bit offsets. */
struct audit_arena {
    char *bytes;
    size_t size, capacity;
};

/* Adds the bytes and a NUL. */
int audit_arena_add(struct audit_arena *arena, const void *bytes, size_t size, uint32_t *offset);

/* Stored in session files, so it may never change. Start with a `sum` of 0. */
uint64_t audit_checksum(uint64_t sum, const void *bytes, size_t size);

#endif
