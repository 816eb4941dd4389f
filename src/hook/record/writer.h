/* This process's profile file. Failures stop the recording and never the program. */
#ifndef LULL_HOOK_RECORD_WRITER_H
#define LULL_HOOK_RECORD_WRITER_H

#include "engine/profile_format.h"

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Creates a file of a new name in `folder`. Returns a descriptor that appends to it, or -1. */
int ll_profile_create_file(const char *folder, const char *suffix, char name[PATH_MAX]);

/* Returns NULL if the file cannot be made. Call once, and again in a forked child. */
struct profile_header *ll_profile_open(const char *folder);

const char *ll_profile_path(void);

/* A growing array in one thread's chunks. Set `kind`; the rest starts as zeros. */
struct ll_profile_array {
    enum profile_chunk_kind kind;
    struct profile_chunk *chunk;
};

/* `size` zeroed bytes, or NULL. They stay mapped, except that an event lasts until the next. */
void *ll_profile_append(struct ll_profile_array *array, size_t size);

void ll_profile_fact(const char *name, const char *value);

#endif
