/* Compiled programs on disk. A file holds a header, the key and the symbol, each with its NUL,
 * and then the code. */
#include "device/kernel_cache.h"

#include "core/hash.h"
#include "core/store.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_FILE_BYTES = 256 << 20, MOST_FOLDER_BYTES = 1 << 30, PUTS_PER_TRIM = 16 };

struct header {
    char format[16];
    uint64_t checksum; /* of all that follows: drivers crash on a damaged binary */
};
static const char format[16] = "lull-kernel 1\n";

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

static uint64_t checksum(const char *file, size_t size)
{
    uint64_t sum = size;
    for (size_t i = sizeof(struct header); i < size; i++)
        sum = ll_hash(sum, (unsigned char)file[i]);
    return sum;
}

static bool unpack(char *file, size_t size, const char *key, struct ll_binary *binary)
{
    struct header header;
    size_t at = sizeof header + strlen(key) + 1;
    if (size <= at)
        return false;
    memcpy(&header, file, sizeof header);
    if (memcmp(header.format, format, sizeof format) != 0 ||
        header.checksum != checksum(file, size) || strcmp(file + sizeof header, key) != 0)
        return false;
    const char *symbol = file + at;
    at += strlen(symbol) + 1;
    if (at >= size)
        return false;
    *binary = (struct ll_binary){file, size - at, *symbol ? strdup(symbol) : NULL};
    memmove(file, file + at, size - at + 1);
    return true;
}

bool ll_kernel_cache_get(const char *key, struct ll_binary *binary)
{
    struct place place;
    char *file;
    size_t size;
    if (!find_place(key, &place) || ll_store_read(place.file, MOST_FILE_BYTES, &file, &size))
        return false;
    if (!unpack(file, size, key, binary)) {
        free(file);
        return false;
    }
    utimensat(AT_FDCWD, place.file, NULL, 0);
    return true;
}

void ll_kernel_cache_put(const char *key, const struct ll_binary *binary)
{
    const char *symbol = binary->symbol ? binary->symbol : "";
    size_t size = sizeof(struct header) + strlen(key) + strlen(symbol) + 2 + binary->size;
    struct place place;
    char *file = size <= MOST_FILE_BYTES && find_place(key, &place) ? malloc(size) : NULL;
    if (!file)
        return;
    char *at = stpcpy(file + sizeof(struct header), key) + 1;
    memcpy(stpcpy(at, symbol) + 1, binary->code, binary->size);
    struct header header = {.checksum = checksum(file, size)};
    memcpy(header.format, format, sizeof format);
    memcpy(file, &header, sizeof header);
    ll_store_write(place.file, file, size);
    free(file);
    if (place.hash % PUTS_PER_TRIM == 0)
        ll_kernel_cache_trim(place.folder, MOST_FOLDER_BYTES);
}

struct entry {
    const char *name;
    time_t used;
    uint64_t bytes;
};

static int newest_first(const void *a, const void *b)
{
    time_t left = ((const struct entry *)a)->used, right = ((const struct entry *)b)->used;
    return (left < right) - (left > right);
}

static void remove_oldest(int folder, struct dirent **names, int count, uint64_t most_bytes)
{
    struct entry *entries = calloc((size_t)count + 1, sizeof *entries);
    if (!entries)
        return;
    size_t files = 0;
    for (int i = 0; i < count; i++) {
        struct stat facts;
        if (!fstatat(folder, names[i]->d_name, &facts, 0) && S_ISREG(facts.st_mode))
            entries[files++] = (struct entry){names[i]->d_name, facts.st_mtime, facts.st_size};
    }
    qsort(entries, files, sizeof *entries, newest_first);
    uint64_t bytes = 0;
    for (size_t i = 0; i < files; i++)
        if ((bytes += entries[i].bytes) > most_bytes)
            unlinkat(folder, entries[i].name, 0);
    free(entries);
}

void ll_kernel_cache_trim(const char *folder, uint64_t most_bytes)
{
    struct dirent **names = NULL;
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    int count = scandir(folder, &names, NULL, NULL);
    if (count > 0)
        remove_oldest(fd, names, count, most_bytes);
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    close(fd);
}
