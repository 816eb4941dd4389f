/* Arrays that grow, and the checksum that tells whether inputs have changed. */
#include "support/array.h"

#include <stdlib.h>
#include <string.h>

int audit_reserve(void *array, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return 0;
    size_t room = needed + needed / 2 + 8;
    void *items;
    memcpy(&items, array, sizeof items);
    items = reallocarray(items, room, item_size);
    if (!items)
        return audit_no_memory();
    memcpy(array, &items, sizeof items);
    *capacity = room;
    return 0;
}

int audit_arena_add(struct audit_arena *arena, const void *bytes, size_t size, uint32_t *offset)
{
    if (arena->size + size >= UINT32_MAX)
        return audit_fail(EFBIG, "the limit is 4 GiB of hashes and logins; split the files");
    int status = audit_reserve(&arena->bytes, &arena->capacity, arena->size + size + 1, 1);
    if (status)
        return status;
    *offset = (uint32_t)arena->size;
    memcpy(arena->bytes + arena->size, bytes, size);
    arena->size += size;
    arena->bytes[arena->size++] = 0;
    return 0;
}

uint64_t audit_checksum(uint64_t sum, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    for (size_t i = 0; i < size; i++)
        sum = (sum ^ at[i]) * 0x100000001b3 + 1;
    return sum;
}
