/* Memory that is freed all at once. */
#ifndef LULL_CMD_TUNE_SPEC_ARENA_H
#define LULL_CMD_TUNE_SPEC_ARENA_H

#include <stddef.h>

/* Start from {0}. */
struct arena {
    struct arena_block *last;
};

/* Cleared memory. Sizes are checked against limits beforehand, so without it the tool exits. */
void *arena_take(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_format(struct arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
void arena_free(struct arena *arena);

#endif
