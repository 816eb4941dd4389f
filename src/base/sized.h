/* Public structs that begin with their size, from callers built against any release. */
#ifndef LULL_BASE_SIZED_H
#define LULL_BASE_SIZED_H

#include "base/error.h"

#include <stddef.h>
#include <string.h>

/* How many bytes the caller's struct has in common with ours; 0 if its size was not set. */
static inline size_t ll_sized_common(const void *theirs, size_t ours)
{
    size_t size = theirs ? *(const size_t *)theirs : 0;
    return size < sizeof size ? 0 : size < ours ? size : ours;
}

/* Copies the caller's `struct name` into ours. Fields that the caller lacks become zero. */
static inline int ll_sized_read(void *ours, size_t size, const void *theirs, const char *name)
{
    size_t common = ll_sized_common(theirs, size);
    memset(ours, 0, size);
    if (!common)
        return ll_fail(EINVAL, "set %s.size to sizeof(struct %s)", name, name);
    memcpy(ours, theirs, common);
    return 0;
}

/* Fills the fields that the caller's `struct name` has room for, and keeps its size. */
static inline int ll_sized_write(void *theirs, const void *ours, size_t size, const char *name)
{
    size_t common = ll_sized_common(theirs, size), skip = sizeof(size_t);
    if (!common)
        return ll_fail(EINVAL, "set %s.size to sizeof(struct %s)", name, name);
    memcpy((char *)theirs + skip, (const char *)ours + skip, common - skip);
    return 0;
}

#endif
