/* A checksummed file that holds data for one key: a head, the key as text, a NUL, and the data.
 * The key is there in full, so that two keys with one hash never get each other's data. */
#ifndef LULL_LIB_CACHE_KEYED_FILE_H
#define LULL_LIB_CACHE_KEYED_FILE_H

#include <stddef.h>

enum { LL_MOST_HEAD_BYTES = 32 };

/* Stored formats differ in their head alone. It names the format and sums up the body, which is
 * all that follows it. */
struct ll_keyed_format {
    size_t head_bytes;
    void (*make_head)(const char *body, size_t bytes, char head[LL_MOST_HEAD_BYTES]);
    size_t most_bytes; /* of data */
};

struct ll_bytes {
    const void *start;
    size_t count;
};

/* Gives the data, followed by a NUL, in memory that the caller frees. Returns -ENOENT if the file
 * is absent or holds another key, and -EBADMSG if it is damaged. */
int ll_keyed_read(const struct ll_keyed_format *format, const char *path, const char *key,
                  char **data, size_t *bytes);

/* Replaces the file in one step. Its data is the parts, joined; -EFBIG if that is too much. */
int ll_keyed_write(const struct ll_keyed_format *format, const char *path, const char *key,
                   const struct ll_bytes *parts, size_t count);

#endif
