/* The processes of one search: so far, one. */
#include "team/team.h"

int audit_team_size(const struct audit_team *team)
{
    (void)team;
    return 1;
}

int audit_team_claim(struct audit_team *team, uint64_t *first, uint64_t *count)
{
    *first = team->next;
    team->next += *count;
    return 1;
}
