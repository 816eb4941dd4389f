/* How large a worker's next piece should be. */
#include "lib/remote/piece.h"

#include "base/clock.h"

#include <math.h>

/* One piece that happened to be cheap must not earn a huge one. */
#define MOST_GROWTH 8.0
/* Towards the end a worker takes this much of its fair share of what is left, since what it knows
 * is a piece old. Below the floor a claim would cost more than it evens out. */
#define TAIL_SHARE 0.25
#define TAIL_FLOOR (1.0 / 16)

uint64_t ll_piece_size(const struct lull_claim_options *options, const struct ll_pace *pace)
{
    double timely = pace->speed * ll_seconds(options->piece_ns);
    double fair = (double)pace->left * pace->speed / fmax(fmax(pace->total_speed, pace->speed), 1);
    double wanted = fmin(fmin(timely, MOST_GROWTH * (double)pace->last_piece),
                         fmax(fair * TAIL_SHARE, timely * TAIL_FLOOR));
    uint64_t size = wanted < (double)options->max_piece ? (uint64_t)wanted : options->max_piece;
    size -= size % options->granule;
    return size > options->min_piece ? size : options->min_piece;
}
