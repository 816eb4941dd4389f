/* This process's profile file. */
#include "hook/record/writer.h"

#include "base/aside.h"
#include "base/clock.h"
#include "base/store.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SMALL_CHUNK = 16 << 10,
    BOARD_CHUNK = 40 << 10,
    MOMENT_CHUNK = 64 << 10,
    EVENT_CHUNK = 256 << 10,
    LONGEST_FACT = 2000,
    MOST_NAMES = 1000
};

static struct profile_header *header;
static char path[PATH_MAX];
static pthread_mutex_t growing, stating;
static struct ll_profile_array facts;

int ll_profile_create_file(const char *folder, const char *suffix, char name[PATH_MAX])
{
    char host[64] = "", absolute[PATH_MAX];
    gethostname(host, sizeof host - 1);
    host[strcspn(host, "./")] = '\0';
    /* Another host may not have the folder yet, and the program may move to another. */
    if (ll_make_folders(folder, PROFILE_FOLDER_MODE) || !realpath(folder, absolute))
        return -1;
    int fd = -1;
    /* A process keeps its id through exec, and containers reuse ids. */
    for (int n = 0; fd < 0 && n < MOST_NAMES && (!n || errno == EEXIST); n++) {
        if (snprintf(name, PATH_MAX, "%s/%s-%d-%d%s", absolute, host, getpid(), n, suffix) >=
            PATH_MAX)
            break;
        fd = open(name, O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC, PROFILE_FILE_MODE);
    }
    return fd;
}

/* The space is claimed first: a write to a mapped hole on a full disk raises SIGBUS. The file is
 * opened anew each time, since programs close descriptors that they do not know. */
static void *map_new(uint64_t offset, size_t size)
{
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur < offset + size)
        return NULL;
    int fd = open(path, O_RDWR | O_CLOEXEC);
    void *memory = MAP_FAILED;
    if (fd >= 0 && !posix_fallocate(fd, (off_t)offset, (off_t)size))
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);
    if (fd >= 0)
        close(fd);
    return memory == MAP_FAILED ? NULL : memory;
}

static size_t in_pages(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    return (size + page - 1) / page * page;
}

struct profile_header *ll_profile_open(const char *folder)
{
    pthread_mutex_init(&growing, NULL);
    pthread_mutex_init(&stating, NULL);
    facts = (struct ll_profile_array){.kind = PROFILE_FACTS};
    header = NULL;
    int fd = ll_profile_create_file(folder, PROFILE_SUFFIX, path);
    if (fd < 0)
        return NULL;
    close(fd);
    size_t size = in_pages(sizeof *header);
    if (!(header = map_new(0, size))) {
        unlink(path);
        return NULL;
    }
    *header = (struct profile_header){.version = PROFILE_VERSION,
                                      .header_size = size,
                                      .size = size,
                                      .pid = getpid(),
                                      .rank = PROFILE_NO_RANK};
    memcpy(header->magic, PROFILE_MAGIC, sizeof header->magic);
    return header;
}

const char *ll_profile_path(void)
{
    return path;
}

/* Gives the array a new chunk, or none if the file cannot grow. */
static void add_chunk(void *context)
{
    struct ll_profile_array *array = context;
    enum profile_chunk_kind kind = array->kind;
    size_t size = in_pages(kind == PROFILE_EVENTS    ? EVENT_CHUNK
                           : kind == PROFILE_MOMENTS ? MOMENT_CHUNK
                           : kind == PROFILE_BOARD   ? BOARD_CHUNK
                                                     : SMALL_CHUNK);
    pthread_mutex_lock(&growing);
    struct profile_chunk *chunk = map_new(header->size, size);
    if (chunk) {
        *chunk =
            (struct profile_chunk){.kind = kind,
                                   .thread = kind == PROFILE_FACTS ? 0 : (int)syscall(SYS_gettid),
                                   .size = size};
        __atomic_store_n(&header->size, header->size + size, __ATOMIC_RELEASE);
    } else {
        __atomic_fetch_or(&header->flags, PROFILE_DISK_FULL, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&growing);
    array->chunk = chunk;
}

void *ll_profile_append(struct ll_profile_array *array, size_t size)
{
    struct profile_chunk *chunk = array->chunk;
    if (!chunk || sizeof *chunk + chunk->used + size > chunk->size) {
        struct ll_profile_array next = {.kind = array->kind};
        if (header && !(__atomic_load_n(&header->flags, __ATOMIC_RELAXED) & PROFILE_DISK_FULL))
            ll_aside(add_chunk, &next);
        if (!next.chunk)
            return NULL;
        if (chunk && array->kind == PROFILE_EVENTS)
            munmap(chunk, chunk->size);
        chunk = array->chunk = next.chunk;
    }
    chunk->used += size;
    return (char *)(chunk + 1) + chunk->used - size;
}

void ll_profile_fact(const char *name, const char *value)
{
    size_t name_size = strnlen(name, LONGEST_FACT), value_size = strnlen(value, LONGEST_FACT);
    if (!header)
        return;
    pthread_mutex_lock(&stating);
    char *text = ll_profile_append(&facts, name_size + value_size + 2);
    if (text) {
        memcpy(text, name, name_size);
        memcpy(text + name_size + 1, value, value_size);
    }
    pthread_mutex_unlock(&stating);
}
