/* A session file: what a search is, and how far it has come. */
#ifndef AUDIT_SESSION_SESSION_H
#define AUDIT_SESSION_SESSION_H

#include "formats/registry.h"
#include "session/standing.h"

#include <limits.h>

#define AUDIT_SESSION_ENDING ".rec"

/* Start with zeros. */
struct audit_session {
    char name[PATH_MAX]; /* as the user would give it; empty for the default */
    char path[PATH_MAX];
    char *directory;  /* that relative paths start from */
    char **arguments; /* those of the command that define the search */
    size_t argument_count, argument_capacity;
    size_t job_count;
    struct audit_saved_job {
        const struct audit_format *format; /* NULL in version 1, which has one job */
        uint64_t hashes_checksum, space_checksum;
    } jobs[AUDIT_FORMAT_COUNT];
    struct audit_standing standings[AUDIT_FORMAT_COUNT];
    size_t unfinished_others; /* of its family, when it was chosen for a restore */
    bool is_locked;
    int lock;
};

/* The file of the session NAME is NAME.rec; that of NULL lies in the user's data folder. */
int audit_session_locate(struct audit_session *session, const char *name);

/* Gives -EBUSY if another run has it. */
int audit_session_lock(struct audit_session *session);
bool audit_session_is_running(const struct audit_session *session);

int audit_session_add_argument(struct audit_session *session, const char *argument);
int audit_session_read(struct audit_session *session);
int audit_session_write(const struct audit_session *session);

/* Of all its jobs together. The JSON also has each job's, under `hash_formats`. */
struct audit_standing audit_session_standing(const struct audit_session *session);
json_t *audit_session_standing_to_json(const struct audit_session *session);

/* A forked child must not keep its parent's lock alive. */
void audit_session_forget_lock(struct audit_session *session);
void audit_session_close(struct audit_session *session);

#endif
