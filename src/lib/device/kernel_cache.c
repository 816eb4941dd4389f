/* Compiled programs on disk, in keyed files whose data is the symbol, a NUL, and the code. */
#include "lib/device/kernel_cache.h"

#include "base/hash.h"
#include "base/store.h"
#include "lib/cache/keyed_file.h"
#include "lib/cache/room.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_BINARY_BYTES = 256 << 20, PUTS_PER_TRIM = 16 };

struct head {
    char format[16];
    uint64_t checksum; /* drivers crash on a damaged binary */
};

static void make_head(const char *body, size_t bytes, char out[LL_MOST_HEAD_BYTES])
{
    struct head head = {"lull-kernel 1\n", sizeof head + bytes};
    for (size_t i = 0; i < bytes; i++)
        head.checksum = ll_hash(head.checksum, (unsigned char)body[i]);
    memcpy(out, &head, sizeof head);
}

static const struct ll_keyed_format format = {sizeof(struct head), make_head, MOST_BINARY_BYTES};

struct place {
    char folder[PATH_MAX], file[PATH_MAX + 32];
    uint64_t hash;
};

static bool find_place(const char *key, struct place *place)
{
    if (ll_store_folder("kernels", place->folder))
        return false;
    place->hash = ll_hash_text(0, key);
    snprintf(place->file, sizeof place->file, "%s/%016" PRIx64, place->folder, place->hash);
    return true;
}

/* On success `binary` owns the data. */
static bool unpack(char *data, size_t bytes, struct ll_binary *binary)
{
    size_t start = strlen(data) + 1;
    if (start >= bytes)
        return false;
    char *symbol = *data ? strdup(data) : NULL;
    if (*data && !symbol)
        return false;
    /* The NUL moves along, since PTX is text. */
    memmove(data, data + start, bytes - start + 1);
    *binary = (struct ll_binary){data, bytes - start, symbol};
    return true;
}

bool ll_kernel_cache_get(const char *key, struct ll_binary *binary)
{
    struct place place;
    char *data;
    size_t bytes;
    if (!find_place(key, &place) || ll_keyed_read(&format, place.file, key, &data, &bytes))
        return false;
    if (!unpack(data, bytes, binary)) {
        free(data);
        return false;
    }
    utimensat(AT_FDCWD, place.file, NULL, 0); /* so that trimming spares what is in use */
    return true;
}

void ll_kernel_cache_put(const char *key, const struct ll_binary *binary)
{
    struct place place;
    if (!find_place(key, &place))
        return;
    const char *symbol = binary->symbol ? binary->symbol : "";
    const struct ll_bytes parts[] = {{symbol, strlen(symbol) + 1}, {binary->code, binary->size}};
    ll_keyed_write(&format, place.file, key, parts, 2);
    /* Trimming lists the whole folder, so the key's hash spreads it over processes and puts. */
    if (place.hash % PUTS_PER_TRIM == 0)
        ll_cache_trim(place.folder, LL_CACHE_FOLDER_BYTES);
}
