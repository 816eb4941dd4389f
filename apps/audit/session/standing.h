/* How far a search has come, and the status line that says so. */
#ifndef AUDIT_SESSION_STANDING_H
#define AUDIT_SESSION_STANDING_H

#include "team/news.h"

#include <jansson.h>

struct audit_standing {
    struct audit_mark mark;
    uint64_t reached;  /* the position, but for salts that were left out; not saved */
    double done, size; /* candidates; a size of 0 is unknown */
    double seconds;    /* in all runs of the session */
    double candidates_per_s, hashes_per_s;
    double seconds_left;  /* of a sum of jobs; 0: as the rate and the size give it */
    uint32_t found, left; /* hashes found in this session, and not yet found by anyone */
    bool is_complete;
};

/* What the jobs of a search come to together. */
struct audit_standing audit_standing_sum(const struct audit_standing *jobs, size_t count);

enum { AUDIT_STATUS_SIZE = 160 };

void audit_standing_line(const struct audit_standing *standing, char line[AUDIT_STATUS_SIZE]);

json_t *audit_standing_to_json(const struct audit_standing *standing);
bool audit_standing_from_json(json_t *object, struct audit_standing *standing);

#endif
