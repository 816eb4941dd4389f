/* A cache of small results on disk, keyed by device, driver, kernel and problem.
 *
 * Any number of threads and processes may use one key at once: a reader gets one writer's whole
 * record. The folder is $LULL_CACHE, $XDG_CACHE_HOME/lull or ~/.cache/lull; LULL_CACHE=off turns
 * the cache off. No error here need stop a program: work the result out again, and put it.
 *
 * Errors: -EINVAL for a malformed key; -EFBIG past a limit below; else the file system's. */
#ifndef LULL_CACHE_H
#define LULL_CACHE_H

#include <lull/device.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { LULL_CACHE_MAX_PROBLEM = 1 << 16, LULL_CACHE_MAX_BYTES = 1 << 26 };

struct lull_cache_key {
    size_t size;      /* sizeof(struct lull_cache_key) */
    const char *kind; /* who reads the record, and in what layout, as in "batch 1" */
    /* Its API, model, driver and size count; its number and slot do not. May be NULL. */
    const struct lull_device_info *device;
    uint64_t kernel;     /* lull_kernel_info.identity, or any hash of the code */
    const char *problem; /* all else that decides the result; may be NULL */
};

/* Gives a record, followed by a NUL, in memory that the caller passes to free().
 * Returns -ENOENT if there is none, and -EBADMSG after setting a broken one aside.
 * After an error `*data` is NULL. */
LULL_API int lull_cache_get(const struct lull_cache_key *key, void **data, size_t *bytes);

/* Stores a record, or replaces it, in one step. No record is ever evicted: once the records take
 * 1 GiB, a new key gives -EDQUOT. Returns -ENOENT if the cache is off or has no folder. */
LULL_API int lull_cache_put(const struct lull_cache_key *key, const void *data, size_t bytes);

/* Succeeds also if there is no such record. */
LULL_API int lull_cache_remove(const struct lull_cache_key *key);

#ifdef __cplusplus
}
#endif

#endif
