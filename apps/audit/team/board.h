/* The inside of a team, and the layout of the leader's region. */
#ifndef AUDIT_TEAM_BOARD_H
#define AUDIT_TEAM_BOARD_H

#include "team/seal.h"
#include "team/team.h"

#include <lull/claim.h>
#include <sys/types.h>

enum { AUDIT_LEADER = 0, AUDIT_LETTER_SLOTS = 2048, AUDIT_DROP_SLOTS = 1 << 18 };

/* One aligned word, so that a member that is being lapped never reads half of each of two. */
struct audit_drop {
    _Alignas(8) uint32_t job;
    uint32_t hash;
};

#define AUDIT_SEALED(type) (sizeof(type) + AUDIT_SEAL_BYTES)

/* Only counters and public keys are in the clear. Even the terms' checksum, or the number of a hash
 * that was found, would tell something of the hashes. */
struct audit_board {
    uint8_t claims[AUDIT_FORMAT_COUNT][LULL_CLAIM_BYTES]; /* by job */
    _Atomic uint64_t stop;                                /* a bit for each job */
    _Atomic uint64_t drop_count, letters_begun, letters_read;
    uint8_t public_key[AUDIT_KEY_BYTES],
        key[AUDIT_SEALED_KEY_BYTES]; /* in each rank's own region */
    uint8_t terms[AUDIT_SEALED(struct audit_terms)];
    struct audit_slot {
        _Atomic uint64_t number; /* of the letter that is whole in it, from 1 */
        uint8_t letter[AUDIT_SEALED(struct audit_letter)];
    } slots[AUDIT_LETTER_SLOTS];
    /* A ring. A member that is lapped misses some, which costs it time and nothing else. */
    uint8_t drops[AUDIT_DROP_SLOTS][AUDIT_SEALED(struct audit_drop)];
};

struct audit_team {
    struct lull_remote *remote;
    struct audit_board *board; /* this rank's, so the true one only for the leader */
    struct audit_seal seal;
    int member, size;
    pid_t *children; /* by member; 0 once it has exited. NULL if there was no fork */
    uint64_t drops_seen, letters_read;
    struct audit_claims {
        uint64_t start, size;
        struct lull_claimer *claimer;
    } claims[AUDIT_FORMAT_COUNT];
};

#endif
