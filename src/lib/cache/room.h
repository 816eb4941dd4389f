/* The room that a folder of the cache takes. A small file counts as the disk block that it fills.
 */
#ifndef LULL_LIB_CACHE_ROOM_H
#define LULL_LIB_CACHE_ROOM_H

#include <stdint.h>

enum { LL_CACHE_BLOCK_BYTES = 4096, LL_CACHE_FOLDER_BYTES = 1 << 30 };

/* 0 if the folder cannot be read. */
uint64_t ll_cache_bytes(const char *folder);

/* Removes the files with the oldest times until the rest fit. */
void ll_cache_trim(const char *folder, uint64_t most_bytes);

#endif
