/* Walking through one profile file, trusting nothing in it. */
#ifndef LULL_CMD_COMMON_EXPLAIN_CHUNKS_H
#define LULL_CMD_COMMON_EXPLAIN_CHUNKS_H

#include "engine/profile_format.h"

#include <stdbool.h>

/* `data` holds chunk->used bytes and a NUL; it is NULL unless its kind was asked for.
 * Returns false if the contents make no sense. */
typedef bool (*ll_chunk_fn)(void *context, const struct profile_chunk *chunk, void *data);

/* Returns 0, or a negative errno with a message that names the file. `kinds` has a bit for each
 * kind of chunk that is to be read. */
int ll_profile_walk(const char *path, struct profile_header *header, unsigned kinds,
                    ll_chunk_fn visit, void *context);

/* Whether `count` times or counts are small enough to add up without overflow. */
bool ll_profile_plausible(const int64_t *values, int count);

#endif
