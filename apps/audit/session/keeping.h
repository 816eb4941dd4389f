/* Which file a search saves itself in, so that it replaces no unfinished session and no other file.
 * The family of a name is NAME.rec, and the unfinished sessions that were moved out of its way. */
#ifndef AUDIT_SESSION_KEEPING_H
#define AUDIT_SESSION_KEEPING_H

#include "session/session.h"

/* Locates and locks a new search's session. Without a name, it takes the first free default one. */
int audit_session_begin(struct audit_session *session, const char *name);

enum audit_session_choice {
    AUDIT_TO_RESTORE, /* the last saved of those that are unfinished and not running */
    AUDIT_LAST_SAVED,
};

/* Locates and reads one of the name's family; NAME.rec, if none is as chosen. */
int audit_session_choose(struct audit_session *session, const char *name,
                         enum audit_session_choice choice);

#endif
