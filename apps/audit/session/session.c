/* A session file. It is replaced whole at each checkpoint, so its lock is a second file. */
#include "session/session.h"

#include "base/array.h"
#include "base/files.h"
#include "text/json.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING ".rec"

enum { VERSION = 1, MOST_DEFAULTS = 1000 };

int audit_session_locate(struct audit_session *self, const char *name)
{
    if (!name)
        return audit_data_path("audit" ENDING, self->path);
    size_t size = strlen(name);
    bool has_ending = size > strlen(ENDING) && !strcmp(name + size - strlen(ENDING), ENDING);
    char file[PATH_MAX];
    int status = audit_join_path(name, "", self->name);
    if (status || (status = audit_join_path(name, has_ending ? "" : ENDING, file)))
        return status;
    return audit_absolute_path(file, self->path);
}

static bool is_held(int fd, int command)
{
    struct flock whole = {.l_type = F_WRLCK};
    if (fcntl(fd, command, &whole))
        return errno == EAGAIN || errno == EACCES; /* else the file system has no locks */
    return command == F_OFD_GETLK && whole.l_type != F_UNLCK;
}

int audit_session_lock(struct audit_session *self)
{
    char path[PATH_MAX];
    if (audit_join_path(self->path, ".lock", path))
        return -ENAMETOOLONG;
    for (;;) {
        int fd = audit_open_private(path, O_RDWR | O_NOFOLLOW);
        if (fd < 0)
            return fd;
        if (is_held(fd, F_OFD_SETLK)) {
            close(fd);
            return audit_fail(EBUSY, "another run is using the session %s", self->path);
        }
        struct stat file;
        if (fstat(fd, &file) || file.st_nlink) {
            self->lock = fd;
            self->is_locked = true;
            return 0;
        }
        close(fd); /* its last holder has just removed it */
    }
}

bool audit_session_is_running(const struct audit_session *self)
{
    char path[PATH_MAX];
    int fd = audit_join_path(self->path, ".lock", path) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool is_running = is_held(fd, F_OFD_GETLK);
    close(fd);
    return is_running;
}

int audit_session_lock_default(struct audit_session *self)
{
    int status = audit_session_locate(self, NULL);
    for (int number = 2; !status; number++) {
        if ((status = audit_session_lock(self)) != -EBUSY || number > MOST_DEFAULTS)
            break;
        char name[32], path[PATH_MAX];
        snprintf(name, sizeof name, "audit-%d", number);
        if (!(status = audit_data_path(name, path)))
            status = audit_session_locate(self, path);
    }
    return status;
}

static int keep_argument(struct audit_session *self, char *argument)
{
    if (!argument || audit_reserve(&self->arguments, &self->argument_capacity,
                                   self->argument_count + 1, sizeof argument)) {
        free(argument);
        return audit_no_memory();
    }
    self->arguments[self->argument_count++] = argument;
    return 0;
}

int audit_session_add_argument(struct audit_session *self, const char *argument)
{
    return keep_argument(self, strdup(argument));
}

static bool unpack(struct audit_session *self, json_t *root)
{
    const json_t *arguments = json_object_get(root, "arguments");
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (keep_argument(self, audit_json_read_text(json_array_get(arguments, i))))
            return false;
    self->directory = audit_json_read_text(json_object_get(root, "directory"));
    self->hashes_checksum = audit_json_read_checksum(json_object_get(root, "hashes"));
    self->space_checksum = audit_json_read_checksum(json_object_get(root, "space"));
    return self->argument_count && self->directory &&
           audit_standing_from_json(json_object_get(root, "standing"), &self->standing);
}

int audit_session_read(struct audit_session *self)
{
    json_t *root;
    int status = audit_json_load(self->path, &root);
    if (status == -ENOENT)
        return audit_fail(ENOENT, "cannot read the session %s: %s", self->path, audit_error());
    if (status)
        return status;
    json_int_t version = json_integer_value(json_object_get(root, "format"));
    bool is_valid = version == VERSION && unpack(self, root);
    json_decref(root);
    if (version > VERSION)
        return audit_fail(EIO, "%s is from a newer lull-audit", self->path);
    return is_valid ? 0 : audit_fail(EIO, "%s is damaged, or not a lull-audit session", self->path);
}

int audit_session_write(const struct audit_session *self)
{
    json_t *arguments = json_array();
    for (size_t i = 0; i < self->argument_count; i++)
        json_array_append_new(arguments, audit_json_text(self->arguments[i]));
    json_t *root = json_pack("{si so so so so so}", "format", VERSION, "directory",
                             audit_json_text(self->directory), "arguments", arguments, "hashes",
                             audit_json_checksum(self->hashes_checksum), "space",
                             audit_json_checksum(self->space_checksum), "standing",
                             audit_standing_to_json(&self->standing));
    char *text = json_dumps(root, JSON_INDENT(2));
    int status = text ? audit_replace_file(self->path, text) : audit_no_memory();
    free(text);
    json_decref(root);
    return status;
}

void audit_session_forget_lock(struct audit_session *self)
{
    if (self->is_locked)
        close(self->lock);
    self->is_locked = false;
}

void audit_session_close(struct audit_session *self)
{
    char path[PATH_MAX];
    if (self->is_locked && !audit_join_path(self->path, ".lock", path))
        unlink(path);
    audit_session_forget_lock(self);
    for (size_t i = 0; i < self->argument_count; i++)
        free(self->arguments[i]);
    free(self->arguments);
    free(self->directory);
}
