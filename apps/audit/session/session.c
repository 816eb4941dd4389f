/* A session file. It is replaced whole at each checkpoint, so its lock is a second file. */
#include "session/session.h"

#include "support/array.h"
#include "support/files.h"
#include "text/json.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ENDING AUDIT_SESSION_ENDING

/* The first job stands at the top of the file. Version 2 added its `hash_format`, and `more_jobs`.
 */
enum { VERSION = 2 };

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

static bool unpack_job(struct audit_session *self, const json_t *object, bool has_name)
{
    if (self->job_count == AUDIT_FORMAT_COUNT)
        return false;
    struct audit_saved_job *job = &self->jobs[self->job_count];
    const char *name = json_string_value(json_object_get(object, "hash_format"));
    if (has_name && (!name || audit_format_named(name, &job->format)))
        return false;
    job->hashes_checksum = audit_json_read_checksum(json_object_get(object, "hashes"));
    job->space_checksum = audit_json_read_checksum(json_object_get(object, "space"));
    return audit_standing_from_json(json_object_get(object, "standing"),
                                    &self->standings[self->job_count++]);
}

static bool unpack(struct audit_session *self, json_t *root)
{
    const json_t *arguments = json_object_get(root, "arguments");
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (keep_argument(self, audit_json_read_text(json_array_get(arguments, i))))
            return false;
    self->directory = audit_json_read_text(json_object_get(root, "directory"));
    bool is_valid = self->argument_count && self->directory &&
                    unpack_job(self, root, json_is_string(json_object_get(root, "hash_format")));
    const json_t *more = json_object_get(root, "more_jobs");
    for (size_t i = 0; is_valid && i < json_array_size(more); i++)
        is_valid = unpack_job(self, json_array_get(more, i), true);
    return is_valid;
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
    bool is_valid = version >= 1 && version <= VERSION && unpack(self, root);
    json_decref(root);
    if (version > VERSION)
        return audit_fail(EIO, "%s is from a newer lull-audit", self->path);
    return is_valid ? 0 : audit_fail(EIO, "%s is damaged, or not a lull-audit session", self->path);
}

static json_t *name_of(const struct audit_saved_job *job)
{
    return audit_json_text(job->format ? job->format->name : NULL);
}

static json_t *pack_job(const struct audit_session *self, size_t index)
{
    const struct audit_saved_job *job = &self->jobs[index];
    return json_pack("{so so so so}", "hash_format", name_of(job), "hashes",
                     audit_json_checksum(job->hashes_checksum), "space",
                     audit_json_checksum(job->space_checksum), "standing",
                     audit_standing_to_json(&self->standings[index]));
}

int audit_session_write(const struct audit_session *self)
{
    json_t *arguments = json_array();
    for (size_t i = 0; i < self->argument_count; i++)
        json_array_append_new(arguments, audit_json_text(self->arguments[i]));
    json_t *more = json_array();
    for (size_t i = 1; i < self->job_count; i++)
        json_array_append_new(more, pack_job(self, i));
    json_t *root = json_pack("{si so so}", "format", VERSION, "directory",
                             audit_json_text(self->directory), "arguments", arguments);
    json_object_update_new(root, pack_job(self, 0));
    json_object_set_new(root, "more_jobs", more);
    char *text = json_dumps(root, JSON_INDENT(2));
    int status = text ? audit_replace_file(self->path, text, strlen(text)) : audit_no_memory();
    free(text);
    json_decref(root);
    return status;
}

struct audit_standing audit_session_standing(const struct audit_session *self)
{
    return audit_standing_sum(self->standings, self->job_count);
}

json_t *audit_session_standing_to_json(const struct audit_session *self)
{
    json_t *formats = json_array();
    for (size_t i = 0; i < self->job_count; i++) {
        json_t *format = json_pack("{so}", "name", name_of(&self->jobs[i]));
        json_object_update_new(format, audit_standing_to_json(&self->standings[i]));
        json_array_append_new(formats, format);
    }
    struct audit_standing standing = audit_session_standing(self);
    json_t *object = audit_standing_to_json(&standing);
    json_object_set_new(object, "hash_formats", formats);
    return object;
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
