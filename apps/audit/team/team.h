/* The processes of one search. */
#ifndef AUDIT_TEAM_TEAM_H
#define AUDIT_TEAM_TEAM_H

#include <stdint.h>

struct audit_team {
    uint64_t next;
};

int audit_team_size(const struct audit_team *team);

/* Claims up to `*count` positions. Returns 1, or 0 if none is left. One thread at a time. */
int audit_team_claim(struct audit_team *team, uint64_t *first, uint64_t *count);

#endif
