/* The room that a folder of the cache takes. */
#include "lib/cache/room.h"

#include "base/clock.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct file {
    const char *name;
    time_t used;
    uint64_t bytes; /* 0 for what is no plain file */
};

static struct file look_at(int folder, const char *name)
{
    struct stat facts;
    if (fstatat(folder, name, &facts, 0) || !S_ISREG(facts.st_mode))
        return (struct file){name, 0, 0};
    return (struct file){name, facts.st_mtime, ll_max(facts.st_size, LL_CACHE_BLOCK_BYTES)};
}

uint64_t ll_cache_bytes(const char *folder)
{
    DIR *list = opendir(folder);
    if (!list)
        return 0;
    uint64_t bytes = 0;
    for (struct dirent *entry; (entry = readdir(list));)
        bytes += look_at(dirfd(list), entry->d_name).bytes;
    closedir(list);
    return bytes;
}

static int newest_first(const void *a, const void *b)
{
    time_t left = ((const struct file *)a)->used, right = ((const struct file *)b)->used;
    return (left < right) - (left > right);
}

static void remove_oldest(int folder, struct dirent **names, size_t count, uint64_t most_bytes)
{
    struct file *files = calloc(count, sizeof *files);
    if (!files)
        return;
    for (size_t i = 0; i < count; i++)
        files[i] = look_at(folder, names[i]->d_name);
    qsort(files, count, sizeof *files, newest_first);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += files[i].bytes;
        if (files[i].bytes && bytes > most_bytes)
            unlinkat(folder, files[i].name, 0);
    }
    free(files);
}

void ll_cache_trim(const char *folder, uint64_t most_bytes)
{
    struct dirent **names = NULL;
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return;
    int count = scandir(folder, &names, NULL, NULL);
    if (count > 0)
        remove_oldest(fd, names, (size_t)count, most_bytes);
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    close(fd);
}
