/* The inside of a team, and the layout of the leader's region. */
#ifndef AUDIT_TEAM_BOARD_H
#define AUDIT_TEAM_BOARD_H

#include "team/team.h"

#include <lull/claim.h>
#include <sys/types.h>

enum { AUDIT_LEADER = 0, AUDIT_LETTER_SLOTS = 2048, AUDIT_DROP_SLOTS = 1 << 18 };

struct audit_board {
    uint8_t claim[LULL_CLAIM_BYTES];
    struct audit_terms {
        uint64_t checksum;
        struct audit_mark start;
    } terms;
    _Atomic uint64_t stop, drop_count, letters_begun, letters_read;
    struct audit_slot {
        _Atomic uint64_t number; /* of the letter that is whole in it, from 1 */
        struct audit_letter letter;
    } slots[AUDIT_LETTER_SLOTS];
    /* A ring. A member that is lapped misses some, which costs it time and nothing else. */
    uint32_t drops[AUDIT_DROP_SLOTS];
};

struct audit_team {
    struct lull_remote *remote;
    struct audit_board *board; /* this rank's, so the true one only for the leader */
    int member, size;
    pid_t *children; /* by member; 0 once it has exited. NULL if there was no fork */
    uint64_t start, claim_size, drops_seen, letters_read;
    struct lull_claimer *claimer;
};

#endif
