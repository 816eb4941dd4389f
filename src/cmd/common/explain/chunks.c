/* Walking through one profile file, trusting nothing in it. */
#include "cmd/common/explain/chunks.h"

#include "base/error.h"
#include "cmd/common/explain/actor.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_CHUNK = 1 << 20, LARGEST_WORLD = 1 << 24 };

bool ll_profile_plausible(const int64_t *values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i] < 0 || values[i] >> 54)
            return false;
    return true;
}

static int damaged(const char *path, uint64_t offset)
{
    return ll_fail(EINVAL, "%s is damaged at byte %llu", path, (unsigned long long)offset);
}

static int read_header(int fd, const char *path, struct profile_header *header)
{
    struct stat file;
    ssize_t got = pread(fd, header, sizeof *header, 0);
    size_t magic = got < (ssize_t)sizeof header->magic ? (size_t)got : sizeof header->magic;
    if (got < 0 || fstat(fd, &file))
        return ll_fail(errno, "cannot read %s: %s", path, strerror(errno));
    if (memcmp(header->magic, PROFILE_MAGIC, magic) != 0)
        return ll_fail(EINVAL, "%s is not a Lull profile", path);
    if (got == sizeof *header && header->version != PROFILE_VERSION)
        return ll_fail(EINVAL, "%s has format version %u; this Lull reads version %d", path,
                       header->version, PROFILE_VERSION);
    if (got != sizeof *header || header->size > (uint64_t)file.st_size)
        return ll_fail(EINVAL, "%s is truncated", path);
    const int64_t figures[] = {header->wall, header->user, header->system,
                               header->start_realtime >> 8};
    if (header->header_size < sizeof *header || header->world > LARGEST_WORLD ||
        header->rank >= LARGEST_WORLD || !ll_profile_plausible(figures, 4))
        return damaged(path, 0);
    return 0;
}

static bool read_data(int fd, const struct profile_chunk *chunk, off_t at, void *data)
{
    if (chunk->kind == PROFILE_BOARD && chunk->used == sizeof(struct ll_board))
        return ll_board_read(fd, at, data);
    return pread(fd, data, chunk->used, at) == (ssize_t)chunk->used;
}

static int walk(int fd, const char *path, const struct profile_header *header, unsigned kinds,
                ll_chunk_fn visit, void *context)
{
    static _Alignas(8) char data[LARGEST_CHUNK + 1];
    struct profile_chunk chunk;
    for (uint64_t at = header->header_size; at < header->size; at += chunk.size) {
        if (pread(fd, &chunk, sizeof chunk, (off_t)at) != sizeof chunk ||
            chunk.size < sizeof chunk || chunk.size > LARGEST_CHUNK ||
            chunk.size > header->size - at || chunk.used > chunk.size - sizeof chunk)
            return damaged(path, at);
        bool wanted = chunk.kind < 32 && kinds >> chunk.kind & 1;
        if (wanted && !read_data(fd, &chunk, (off_t)(at + sizeof chunk), data))
            return damaged(path, at);
        data[chunk.used] = '\0';
        if (!visit(context, &chunk, wanted ? data : NULL))
            return damaged(path, at);
    }
    return 0;
}

int ll_profile_walk(const char *path, struct profile_header *header, unsigned kinds,
                    ll_chunk_fn visit, void *context)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return ll_fail(errno, "cannot read %s: %s", path, strerror(errno));
    int status = read_header(fd, path, header);
    status = status ? status : walk(fd, path, header, kinds, visit, context);
    close(fd);
    return status;
}
