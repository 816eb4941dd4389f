/* Files that only their owner may read. */
#include "support/files.h"

#include "support/error.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int cannot_write(const char *path)
{
    int code = errno;
    return audit_fail(code, "cannot write %s: %s", path, strerror(code));
}

int audit_join_path(const char *start, const char *end, char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s%s", start, end) >= PATH_MAX)
        return audit_fail(ENAMETOOLONG, "the path %.60s... is too long", start);
    return 0;
}

int audit_absolute_path(const char *name, char path[PATH_MAX])
{
    char folder[PATH_MAX] = "";
    if (*name != '/') {
        if (!getcwd(folder, sizeof folder - 1))
            return audit_fail(EIO, "cannot find the current folder: %s", strerror(errno));
        stpcpy(strchr(folder, 0), "/");
    }
    return audit_join_path(folder, name, path);
}

int audit_check_folder_of(const char *path)
{
    char copy[PATH_MAX];
    int status = audit_join_path(path, "", copy);
    return status || !access(dirname(copy), W_OK | X_OK) ? status : cannot_write(path);
}

int audit_data_path(const char *name, char path[PATH_MAX])
{
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (!(data && *data) && !(home && *home))
        return audit_fail(ENOENT, "HOME is not set; give --pot=FILE and --session=NAME");
    char folder[PATH_MAX];
    int status = data && *data ? audit_join_path(data, "/lull/", folder)
                               : audit_join_path(home, "/.local/share/lull/", folder);
    if (status)
        return status;
    for (char *slash = folder; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(folder, 0700); /* opening the file reports any failure */
        *slash = '/';
    }
    return audit_join_path(folder, name, path);
}

int audit_open_private(const char *path, int flags)
{
    int fd = open(path, flags | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        return cannot_write(path);
    struct stat file;
    if (!fstat(fd, &file) && S_ISREG(file.st_mode) && file.st_mode & 077)
        fchmod(fd, file.st_mode & 0700); /* another user's file stays as that user wants it */
    return fd;
}

int audit_write_all(int fd, const char *path, const void *bytes, size_t size)
{
    for (const char *at = bytes; size;) {
        ssize_t written = write(fd, at, size);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return cannot_write(path);
        at += written;
        size -= (size_t)written;
    }
    return 0;
}

int audit_draft_open(struct audit_draft *self, const char *target)
{
    int status = realpath(target, self->target) ? 0 : audit_join_path(target, "", self->target);
    if (status || (status = audit_join_path(self->target, ".lull-draft", self->path)))
        return status;
    int fd = audit_open_private(self->path, O_WRONLY | O_TRUNC | O_NOFOLLOW);
    if (fd < 0)
        return fd;
    if ((self->file = fdopen(fd, "w")))
        return 0;
    close(fd);
    unlink(self->path);
    return audit_no_memory();
}

int audit_draft_close(struct audit_draft *self, int status)
{
    if (!status && (fflush(self->file) || ferror(self->file) || fdatasync(fileno(self->file)) ||
                    rename(self->path, self->target)))
        status = cannot_write(self->target);
    fclose(self->file);
    if (status)
        unlink(self->path);
    return status;
}

int audit_replace_file(const char *path, const void *bytes, size_t size)
{
    struct audit_draft draft;
    int status = audit_draft_open(&draft, path);
    return status ? status
                  : audit_draft_close(
                        &draft, audit_write_all(fileno(draft.file), draft.target, bytes, size));
}
