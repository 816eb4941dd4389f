/* Shares one stream of pieces among the workers of a process. A worker claims a range of
 * positions; the shelf keeps each piece for as long as a claim overlaps it. */
#ifndef AUDIT_ENGINE_SHELF_H
#define AUDIT_ENGINE_SHELF_H

#include "candidates/space.h"
#include "team/team.h"

/* Positions first .. end - 1. */
struct audit_lease {
    uint64_t first, end;
};

struct audit_shelf;

int audit_shelf_create(struct audit_space *space, struct audit_team *team, uint32_t job,
                       uint64_t start, size_t workers, struct audit_shelf **shelf);
void audit_shelf_destroy(struct audit_shelf *shelf);

/* These return 1, or 0 if the space ends first. A piece is valid until that worker's next call. */

/* The piece that the next claim is likely to begin in. */
int audit_shelf_peek(struct audit_shelf *shelf, size_t worker, const struct audit_piece **piece);

/* Claims up to `count` positions, ending in one block on a multiple of `grain` if it can. With a
 * `grain` of 0 it takes no heed of blocks. */
int audit_shelf_claim(struct audit_shelf *shelf, size_t worker, uint64_t count, uint64_t grain,
                      struct audit_lease *lease);

/* The piece at a position of the worker's lease, which gives up all before that position. */
int audit_shelf_get(struct audit_shelf *shelf, size_t worker, uint64_t position,
                    const struct audit_piece **piece);

/* Likewise, but gives up nothing, so the pieces got before stay valid. */
int audit_shelf_get_also(struct audit_shelf *shelf, uint64_t position,
                         const struct audit_piece **piece);

/* audit_space_size(), from any thread and without waiting. */
double audit_shelf_size(const struct audit_shelf *shelf);

/* A copy that owns what it points to. Free it with free(). */
struct audit_piece *audit_piece_copy(const struct audit_piece *piece);

#endif
