/* Work claiming: unequal workers take pieces of a shared 64-bit range, each piece exactly once.
 *
 * A worker is a thread, a forked child or a rank. None holds a lock on the range, so one that is
 * slow or dead stalls nobody. The piece that a dead worker held is not given out again. */
#ifndef LULL_CLAIM_H
#define LULL_CLAIM_H

#include <lull/remote.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The room that one range takes in its home rank's region. Zeros mean "nothing claimed yet". */
#define LULL_CLAIM_BYTES 64

struct lull_claim_options {
    size_t size; /* sizeof(struct lull_claim_options) */

    /* Equal for all workers of a range. */
    uint64_t first, count; /* the items; the last may be UINT64_MAX */
    uint64_t offset;       /* of its LULL_CLAIM_BYTES, a multiple of 8 */
    int64_t home;          /* the rank that holds them */

    /* Each worker's own. Zero chooses the default. */
    int64_t piece_ns;   /* how long a piece should take; default 50 ms */
    uint64_t granule;   /* pieces are multiples of this, but for the range's last; default 1 */
    uint64_t min_piece; /* also the size of the first piece; default one granule */
    uint64_t max_piece;
};

struct lull_piece {
    uint64_t first, count;
};

struct lull_claimer;

/* One for each worker; it sends nothing. Threads need a remote with LULL_REMOTE_THREADS.
 * `remote` must stay open while it claims. Returns -EINVAL for bad options, and -ERANGE if the
 * range's bytes lie outside the home rank's region. */
LULL_API int lull_claimer_create(struct lull_remote *remote,
                                 const struct lull_claim_options *options,
                                 struct lull_claimer **claimer);
LULL_API void lull_claimer_destroy(struct lull_claimer *claimer);

/* Returns 1 with the next piece, 0 when none is left, or a negative errno. Pieces are given out in
 * rising order. The time between calls tells the worker's speed, and pieces shrink towards the end
 * of the range so that all workers finish together. */
LULL_API int lull_claim(struct lull_claimer *claimer, struct lull_piece *piece);

#ifdef __cplusplus
}
#endif

#endif
