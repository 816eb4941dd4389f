/* A checksummed file that holds data for one key. */
#include "lib/cache/keyed_file.h"

#include "base/error.h"
#include "base/store.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool is_whole(const struct ll_keyed_format *format, const char *file, size_t size)
{
    char head[LL_MOST_HEAD_BYTES];
    if (size <= format->head_bytes)
        return false;
    format->make_head(file + format->head_bytes, size - format->head_bytes, head);
    return !memcmp(file, head, format->head_bytes);
}

int ll_keyed_read(const struct ll_keyed_format *format, const char *path, const char *key,
                  char **data, size_t *bytes)
{
    size_t start = format->head_bytes + strlen(key) + 1, size;
    char *file;
    int status = ll_store_read(path, start + format->most_bytes, &file, &size);
    if (status == -EFBIG || status == -EISDIR || (!status && !is_whole(format, file, size)))
        status = ll_fail(EBADMSG, "%s is damaged", path);
    else if (!status && (size < start || strcmp(file + format->head_bytes, key) != 0))
        status = ll_fail(ENOENT, "%s holds the data of another key", path);
    if (status) {
        free(file);
        return status;
    }
    *bytes = size - start;
    *data = memmove(file, file + start, *bytes + 1);
    return 0;
}

int ll_keyed_write(const struct ll_keyed_format *format, const char *path, const char *key,
                   const struct ll_bytes *parts, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += parts[i].count;
    if (bytes > format->most_bytes)
        return ll_fail(EFBIG, "%zu bytes are past the cache's limit of %zu for one record", bytes,
                       format->most_bytes);
    size_t body_bytes = strlen(key) + 1 + bytes;
    char *file = malloc(format->head_bytes + body_bytes), head[LL_MOST_HEAD_BYTES];
    if (!file)
        return ll_fail(ENOMEM, "no memory to cache %zu bytes", bytes);
    char *body = file + format->head_bytes, *end = stpcpy(body, key) + 1;
    for (size_t i = 0; i < count; i++)
        if (parts[i].count)
            end = mempcpy(end, parts[i].start, parts[i].count);
    format->make_head(body, body_bytes, head);
    memcpy(file, head, format->head_bytes);
    int status = ll_store_write(path, file, format->head_bytes + body_bytes);
    free(file);
    return status;
}
