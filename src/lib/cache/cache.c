/* The cache of results: one keyed file a record, named by a hash of its key. Its head is the line
 * "lull-result VERSION CHECKSUM". */
#include "base/hash.h"
#include "base/sized.h"
#include "base/store.h"
#include "lib/cache/keyed_file.h"
#include "lib/cache/room.h"

#include <inttypes.h>
#include <lull/cache.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Also the end of the file's name, so that releases with other layouts share a folder in peace. */
#define VERSION "1"
#define OPENING "lull-result " VERSION " "

enum { HEAD_BYTES = sizeof OPENING - 1 + 16 + 1, MAX_KIND = 64 };

struct place {
    char *key;
    char folder[PATH_MAX], path[PATH_MAX + 32];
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
    int status = ll_sized_read(&key, sizeof key, given, "lull_cache_key");
    if (!status)
        status = ll_store_folder("results", place->folder);
    if (!status)
        status = spell_key(&key, &place->key);
    if (status)
        return status;
    snprintf(place->path, sizeof place->path, "%s/%016" PRIx64 ".v" VERSION, place->folder,
             ll_hash_text(0, place->key));
    return 0;
}

/* The checksum is FNV-1a. */
static void make_head(const char *body, size_t bytes, char head[LL_MOST_HEAD_BYTES])
{
    uint64_t sum = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < bytes; i++)
        sum = (sum ^ (unsigned char)body[i]) * UINT64_C(0x100000001b3);
    snprintf(head, LL_MOST_HEAD_BYTES, OPENING "%016" PRIx64 "\n", sum);
}

static const struct ll_keyed_format format = {HEAD_BYTES, make_head, LULL_CACHE_MAX_BYTES};

/* A writer may have replaced the file just now; then a good record is lost, which costs time. */
static int set_aside(const char *path)
{
    char aside[PATH_MAX + 48];
    snprintf(aside, sizeof aside, "%s.broken", path);
    if (rename(path, aside))
        return ll_fail(EBADMSG, "the cached result %s is broken", path);
    return ll_fail(EBADMSG, "a broken cached result was set aside as %s", aside);
}

/* A record may stand for hours of search, so none is evicted to make room for another. */
static int check_room(const struct place *place)
{
    if (!access(place->path, F_OK) || ll_cache_bytes(place->folder) < LL_CACHE_FOLDER_BYTES)
        return 0;
    return ll_fail(EDQUOT, "%.300s has reached its limit of %d GiB; remove old files from it",
                   place->folder, LL_CACHE_FOLDER_BYTES >> 30);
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
    char *found = NULL;
    status = ll_keyed_read(&format, place.path, place.key, &found, bytes);
    *data = found;
    free(place.key);
    return status == -EBADMSG ? set_aside(place.path) : status;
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
    status = check_room(&place);
    if (!status)
        status = ll_keyed_write(&format, place.path, place.key, &(struct ll_bytes){data, bytes}, 1);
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
