/* The cache of results: one file a record, named by a hash of its key.
 *
 * A file is the line "lull-result VERSION CHECKSUM", the key as text, a NUL, and the data. The
 * checksum covers all after the first line. The key is there in full, so that two keys with one
 * hash never get each other's data. */
#include "core/hash.h"
#include "core/sized.h"
#include "core/store.h"

#include <inttypes.h>
#include <lull/cache.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Also the end of the file's name, so that releases with other layouts share a folder in peace. */
#define VERSION "1"
#define OPENING "lull-result " VERSION " "

enum { HEAD_BYTES = sizeof OPENING - 1 + 16 + 1, MAX_KIND = 64 };

struct place {
    char *key;
    size_t key_bytes; /* with its NUL */
    char path[PATH_MAX + 32];
};

static int spell_key(const struct lull_cache_key *key, char **text)
{
    struct lull_device_info device = {0};
    if (key->device && ll_sized_read(&device, sizeof device, key->device, "lull_device_info"))
        return -EINVAL;
    const char *problem = key->problem ? key->problem : "";
    if (!key->kind || !*key->kind || strlen(key->kind) > MAX_KIND || strchr(key->kind, '\n'))
        return ll_fail(EINVAL, "lull_cache_key.kind must be one line of 1 to %d bytes", MAX_KIND);
    if (strlen(problem) > LULL_CACHE_MAX_PROBLEM)
        return ll_fail(EFBIG, "lull_cache_key.problem is longer than the limit of %d bytes",
                       LULL_CACHE_MAX_PROBLEM);
    if (asprintf(text,
                 "kind: %s\ndevice: %.*s, API %" PRIu32 ", %" PRIu32 " units, %" PRIu64
                 " bytes\ndriver: %.*s\nkernel: %016" PRIx64 "\nproblem: %s\n",
                 key->kind, (int)sizeof device.name, device.name, device.api, device.units,
                 device.memory_bytes, (int)sizeof device.driver, device.driver, key->kernel,
                 problem) < 0)
        return ll_fail(ENOMEM, "no memory for a cache key");
    return 0;
}

/* On success the caller frees place->key. */
static int locate(const struct lull_cache_key *given, struct place *place)
{
    struct lull_cache_key key;
    char folder[PATH_MAX];
    int status = ll_sized_read(&key, sizeof key, given, "lull_cache_key");
    if (!status)
        status = ll_store_folder("results", folder);
    if (!status)
        status = spell_key(&key, &place->key);
    if (status)
        return status;
    place->key_bytes = strlen(place->key) + 1;
    snprintf(place->path, sizeof place->path, "%s/%016" PRIx64 ".v" VERSION, folder,
             ll_hash_text(0, place->key));
    return 0;
}

/* FNV-1a, written out because stored files must outlive any change to the hashes in core. */
static void make_head(const char *body, size_t bytes, char head[HEAD_BYTES + 1])
{
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < bytes; i++)
        sum = (sum ^ (unsigned char)body[i]) * UINT64_C(0x100000001b3);
    snprintf(head, HEAD_BYTES + 1, OPENING "%016" PRIx64 "\n", sum);
}

static bool is_whole(const char *file, size_t bytes)
{
    char head[HEAD_BYTES + 1];
    if (bytes <= HEAD_BYTES)
        return false;
    make_head(file + HEAD_BYTES, bytes - HEAD_BYTES, head);
    return !memcmp(file, head, HEAD_BYTES);
}

/* A writer may have replaced the file just now; then a good record is lost, which costs time. */
static int set_aside(const char *path)
{
    char aside[PATH_MAX + 48];
    snprintf(aside, sizeof aside, "%s.broken", path);
    if (rename(path, aside))
        return ll_fail(EBADMSG, "the cached result %s is broken", path);
    return ll_fail(EBADMSG, "a broken cached result was set aside as %s", aside);
}

static int read_record(const struct place *place, void **data, size_t *bytes)
{
    size_t start = HEAD_BYTES + place->key_bytes, size;
    char *file;
    int status = ll_store_read(place->path, start + LULL_CACHE_MAX_BYTES, &file, &size);
    if (status == -EFBIG || status == -EISDIR || (!status && !is_whole(file, size)))
        status = set_aside(place->path);
    else if (!status && (size < start || strcmp(file + HEAD_BYTES, place->key) != 0))
        status = ll_fail(ENOENT, "%s holds the result for another key", place->path);
    if (status) {
        free(file);
        return status;
    }
    *bytes = size - start;
    *data = memmove(file, file + start, *bytes + 1);
    return 0;
}

static int write_record(const struct place *place, const void *data, size_t bytes)
{
    size_t body = place->key_bytes + bytes;
    char *file = malloc(HEAD_BYTES + body), head[HEAD_BYTES + 1];
    if (!file)
        return ll_fail(ENOMEM, "no memory to cache a result of %zu bytes", bytes);
    memcpy(file + HEAD_BYTES, place->key, place->key_bytes);
    if (bytes)
        memcpy(file + HEAD_BYTES + place->key_bytes, data, bytes);
    make_head(file + HEAD_BYTES, body, head);
    memcpy(file, head, HEAD_BYTES);
    int status = ll_store_write(place->path, file, HEAD_BYTES + body);
    free(file);
    return status;
}

int lull_cache_get(const struct lull_cache_key *key, void **data, size_t *bytes)
{
    if (!data || !bytes)
        return ll_fail(EINVAL, "lull_cache_get needs places for the data and its size");
    *data = NULL;
    *bytes = 0;
    struct place place;
    int status = locate(key, &place);
    if (status)
        return status;
    status = read_record(&place, data, bytes);
    free(place.key);
    return status;
}

int lull_cache_put(const struct lull_cache_key *key, const void *data, size_t bytes)
{
    if (bytes && !data)
        return ll_fail(EINVAL, "lull_cache_put needs data");
    if (bytes > LULL_CACHE_MAX_BYTES)
        return ll_fail(EFBIG, "a result of %zu bytes is past the cache's limit of %d", bytes,
                       LULL_CACHE_MAX_BYTES);
    struct place place;
    int status = locate(key, &place);
    if (status)
        return status;
    status = write_record(&place, data, bytes);
    free(place.key);
    return status;
}

int lull_cache_remove(const struct lull_cache_key *key)
{
    struct place place;
    int status = locate(key, &place);
    if (status)
        return status == -ENOENT ? 0 : status;
    free(place.key);
    int code = unlink(place.path) ? errno : 0;
    if (code && code != ENOENT)
        return ll_fail(code, "cannot remove %s: %s", place.path, strerror(code));
    return 0;
}
