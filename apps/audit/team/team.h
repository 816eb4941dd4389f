/* The processes of one search: one alone, its forked children, or the ranks of a launcher.
 * Member 0 leads. All that they share lies in its region of Lull's one-sided memory. */
#ifndef AUDIT_TEAM_TEAM_H
#define AUDIT_TEAM_TEAM_H

#include "formats/registry.h"
#include "hashes/goal.h"
#include "team/news.h"

enum { AUDIT_MAX_FORKS = 1024, AUDIT_SILENCE_S = 60 };

struct audit_team;

/* All ranks call this together. Close the team even after a failure. */
int audit_team_open(struct audit_team **team);

/* Ends any children that are left. Ranks wait for each other only if `in_step`. */
void audit_team_close(struct audit_team *team, bool in_step);

int audit_team_size(const struct audit_team *team);
int audit_team_member(const struct audit_team *team);

/* This process among the team's on its host. */
void audit_team_seat(const struct audit_team *team, int *seat, int *seats);

struct audit_terms {
    uint64_t checksum; /* stands for the whole search */
    struct {
        struct audit_mark start;
        bool is_idle;
    } jobs[AUDIT_FORMAT_COUNT];
};

/* All ranks call this together, and get the leader's terms. Fails where the checksum differs. */
int audit_team_agree(struct audit_team *team, struct audit_terms *terms);

/* Returns in `size` processes. No thread may have been started, and no device opened. */
int audit_team_fork(struct audit_team *team, int size);

/* Whether a forked member has exited. A launcher looks after ranks. */
bool audit_team_has_exited(struct audit_team *team, int member);

/* Claims up to `*count` positions. Returns 1, or 0 if none is left. One thread a job at a time. */
int audit_team_claim(struct audit_team *team, uint32_t job, uint64_t *first, uint64_t *count);

/* Letters go to the leader, and those of one member arrive in order. */
struct audit_letter {
    uint32_t member;
    uint32_t worker, worker_count; /* a count of 0 means that it holds a hit */
    union {
        struct audit_hit hit;
        struct audit_progress progress;
    };
};

int audit_team_send(struct audit_team *team, struct audit_letter *letter);

/* Returns 1, or 0 if no letter waits. */
int audit_team_receive(struct audit_team *team, struct audit_letter *letter);

/* The leader's orders. */
void audit_team_drop(struct audit_team *team, uint32_t job, uint32_t hash);
void audit_team_stop(struct audit_team *team, uint32_t job);

/* Carries out the orders that are new, on the goals and stops of `count` jobs. */
int audit_team_obey(struct audit_team *team, struct audit_goal *const *goals, atomic_bool *stops,
                    size_t count);

#endif
