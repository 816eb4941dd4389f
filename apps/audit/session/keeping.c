/* Which file a search saves itself in, and which one a restore takes up. */
#include "session/keeping.h"

#include "support/files.h"
#include "text/say.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define KEPT ".kept-"

enum { MOST_DEFAULTS = 1000, ENDING_SIZE = sizeof AUDIT_SESSION_ENDING - 1 };

enum content { NOTHING, FINISHED, UNFINISHED, UNBEGUN, RUNNING, FOREIGN };

static enum content content_of_session(const struct audit_session *session)
{
    struct audit_standing standing = audit_session_standing(session);
    return standing.is_complete                ? FINISHED
           : audit_session_is_running(session) ? RUNNING
           : standing.done > 0                 ? UNFINISHED
                                               : UNBEGUN;
}

static enum content content_of(const char *path, struct stat *file)
{
    if (stat(path, file) || (S_ISREG(file->st_mode) && !file->st_size))
        return NOTHING;
    struct audit_session session = {0};
    enum content content = FOREIGN;
    if (S_ISREG(file->st_mode) && !audit_join_path(path, "", session.path) &&
        !audit_session_read(&session))
        content = content_of_session(&session);
    audit_session_close(&session);
    return content;
}

/* Only the holder of a session's lock makes these names for it. */
static int move_aside(const struct audit_session *self, const char *name)
{
    char kept[PATH_MAX];
    struct stat file;
    int number = 0, stem = (int)strlen(self->path) - ENDING_SIZE;
    do
        if (snprintf(kept, sizeof kept, "%.*s" KEPT "%d" AUDIT_SESSION_ENDING, stem, self->path,
                     ++number) >= PATH_MAX)
            return audit_fail(ENAMETOOLONG, "the path %.60s... is too long", self->path);
    while (!lstat(kept, &file));
    if (rename(self->path, kept))
        return audit_fail(EIO, "cannot keep the unfinished session as %s: %s", kept,
                          strerror(errno));
    audit_say("Note: kept an unfinished session as %s; --restore%s%s takes it up after this one",
              kept, name ? "=" : "", name ? name : "");
    return 0;
}

/* Gives -EBUSY or -EEXIST if the place is not to be had. */
static int take_place(struct audit_session *self, const char *name)
{
    struct stat file;
    if (content_of(self->path, &file) == FOREIGN)
        return audit_fail(EEXIST,
                          "%s is not a session that this lull-audit can read, and stays as it is; "
                          "choose another --session",
                          self->path);
    int status = audit_session_lock(self);
    if (status)
        return status;
    enum content content = content_of(self->path, &file);
    return content == NOTHING || content == FINISHED ? 0 : move_aside(self, name);
}

int audit_session_begin(struct audit_session *self, const char *name)
{
    int status = audit_session_locate(self, name);
    for (int number = 2; !status; number++) {
        status = take_place(self, name);
        if (name || (status != -EBUSY && status != -EEXIST) || number > MOST_DEFAULTS)
            break;
        char next[32], path[PATH_MAX];
        snprintf(next, sizeof next, "audit-%d", number);
        if (!(status = audit_data_path(next, path)))
            status = audit_session_locate(self, path);
    }
    return status;
}

/* The default's family also has the sessions of runs that found it busy. */
static bool is_of_family(const char *file, const char *head, bool is_default)
{
    size_t stem = strlen(head) - ENDING_SIZE, size = strlen(file);
    if (strncmp(file, head, stem) != 0 || size < stem + ENDING_SIZE ||
        strcmp(file + size - ENDING_SIZE, AUDIT_SESSION_ENDING) != 0)
        return false;
    return size == stem + ENDING_SIZE || !strncmp(file + stem, KEPT, strlen(KEPT)) ||
           (is_default && file[stem] == '-');
}

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* Replaces the path of the family's head with that of the chosen one. Returns how many would have
 * done. */
static size_t choose_path(char chosen[PATH_MAX], bool is_default, enum audit_session_choice choice)
{
    char head[PATH_MAX], folder[PATH_MAX], path[PATH_MAX];
    const char *slash = strrchr(chosen, '/');
    snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash + 1 - chosen) : 0, chosen);
    snprintf(head, sizeof head, "%s", slash ? slash + 1 : chosen);
    DIR *files = opendir(*folder ? folder : ".");
    size_t count = 0;
    if (!files)
        return 0;
    struct timespec latest = {.tv_sec = -1};
    for (const struct dirent *entry; (entry = readdir(files));) {
        if (!is_of_family(entry->d_name, head, is_default) ||
            audit_join_path(folder, entry->d_name, path))
            continue;
        struct stat file;
        enum content content = content_of(path, &file);
        bool fits = choice == AUDIT_TO_RESTORE ? content == UNFINISHED || content == UNBEGUN
                                               : content != NOTHING && content != FOREIGN;
        bool is_head = !strcmp(entry->d_name, head);
        /* A search that failed at its start, and was run anew, must not hide one with work in it.
         */
        if (content == UNBEGUN && !is_head)
            file.st_mtim = (struct timespec){0};
        count += fits;
        if (fits && (is_head ? !is_later(latest, file.st_mtim) : is_later(file.st_mtim, latest))) {
            latest = file.st_mtim;
            memcpy(chosen, path, sizeof path);
        }
    }
    closedir(files);
    return count;
}

int audit_session_choose(struct audit_session *self, const char *name,
                         enum audit_session_choice choice)
{
    int status = audit_session_locate(self, name);
    if (status)
        return status;
    size_t count = choose_path(self->path, !name, choice);
    self->unfinished_others = count ? count - 1 : 0;
    return audit_session_read(self);
}
