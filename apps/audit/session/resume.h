/* Takes a restored session's progress over to the jobs of the search as it is now. */
#ifndef AUDIT_SESSION_RESUME_H
#define AUDIT_SESSION_RESUME_H

#include "hashes/load.h"
#include "session/session.h"

/* `session` has its jobs, at their start. One that `restored` lacks stays there. Gives -ESTALE if
 * the hashes or the words have changed. */
int audit_session_resume(struct audit_session *session, const struct audit_session *restored,
                         const struct audit_hashes *hashes);

/* The checksum that version 1 gave a table under --format, in sessions and recorded searches. */
uint64_t audit_version_1_checksum(const struct audit_table *table);

#endif
