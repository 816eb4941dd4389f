/* Files that Lull keeps between runs. */
#include "base/store.h"

#include "base/error.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int failed(const char *verb, const char *path)
{
    int code = errno;
    return ll_fail(code, "cannot %s %s: %s", verb, path, strerror(code));
}

int ll_make_folders(const char *path, mode_t mode)
{
    char parent[PATH_MAX];
    if (snprintf(parent, sizeof parent, "%s", path) >= (int)sizeof parent)
        return ll_fail(ENAMETOOLONG, "cannot make %.60s...: the path is too long", path);
    int status = mkdir(path, mode);
    if (status && errno == ENOENT) {
        for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            if (access(parent, F_OK) && mkdir(parent, mode) && errno != EEXIST)
                return failed("make", parent);
        }
        status = mkdir(path, mode);
    }
    return status && errno != EEXIST ? failed("make", path) : 0;
}

bool ll_absolute_path(const char *path, char absolute[PATH_MAX])
{
    char here[PATH_MAX] = "";
    return (*path == '/' || getcwd(here, sizeof here)) &&
           snprintf(absolute, PATH_MAX, "%s%s%s", here, *here ? "/" : "", path) < PATH_MAX;
}

bool ll_store_is_off(void)
{
    const char *root = secure_getenv("LULL_CACHE");
    return root && !strcmp(root, "off");
}

int ll_store_folder(const char *kind, char path[PATH_MAX])
{
    static const char *const roots[][2] = {
        {"LULL_CACHE", ""}, {"XDG_CACHE_HOME", "/lull"}, {"HOME", "/.cache/lull"}};
    if (ll_store_is_off())
        return ll_fail(ENOENT, "the cache is off");
    for (size_t i = 0; i < sizeof roots / sizeof *roots; i++) {
        const char *root = secure_getenv(roots[i][0]);
        if (!root || !*root)
            continue;
        if (snprintf(path, PATH_MAX, "%s%s/%s", root, roots[i][1], kind) >= PATH_MAX - NAME_MAX)
            return ll_fail(ENAMETOOLONG, "%s is too long a path", roots[i][0]);
        return ll_make_folders(path, 0700);
    }
    return ll_fail(ENOENT, "no folder for the cache; set LULL_CACHE");
}

static int too_large(const char *path, size_t limit)
{
    return ll_fail(EFBIG, "%s is larger than the limit of %zu bytes", path, limit);
}

/* A pipe has no size to go by, so the room grows as it is read. */
static int read_open(int fd, const char *path, size_t limit, char **data, size_t *size)
{
    struct stat facts;
    if (!fstat(fd, &facts) && S_ISREG(facts.st_mode) && (uint64_t)facts.st_size > limit)
        return too_large(path, limit);
    for (size_t room = 0;;) {
        if (*size == room) {
            room = room ? 2 * room : 16384;
            room = room > limit ? limit + 1 : room;
            char *grown = realloc(*data, room + 1);
            if (!grown)
                return ll_fail(ENOMEM, "no memory to read %s", path);
            *data = grown;
        }
        ssize_t got = read(fd, *data + *size, room - *size);
        if (got < 0 && errno != EINTR)
            return failed("read", path);
        *size += got > 0 ? (size_t)got : 0;
        if (*size > limit)
            return too_large(path, limit);
        (*data)[*size] = '\0';
        if (!got)
            return 0;
    }
}

int ll_store_read(const char *path, size_t limit, char **data, size_t *size)
{
    *data = NULL;
    *size = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return failed("read", path);
    int status = read_open(fd, path, limit, data, size);
    close(fd);
    if (status) {
        free(*data);
        *data = NULL;
    }
    return status;
}

static int write_all(int fd, const char *data, size_t size)
{
    while (size) {
        ssize_t put = write(fd, data, size);
        if (put < 0 && errno != EINTR)
            return -1;
        data += put > 0 ? put : 0;
        size -= put > 0 ? (size_t)put : 0;
    }
    return 0;
}

int ll_store_write(const char *path, const void *data, size_t size)
{
    char draft[PATH_MAX + 8];
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return failed("write", path);
    int status = write_all(fd, data, size) ? failed("write", path) : 0;
    if (close(fd) && !status)
        status = failed("write", path);
    if (!status && rename(draft, path))
        status = failed("replace", path);
    if (status)
        unlink(draft);
    return status;
}
