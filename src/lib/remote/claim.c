/* Work claiming: a counter of claimed items, and a sum of the workers' speeds, on one rank. */
#include <lull/claim.h>

#include "base/clock.h"
#include "base/sized.h"
#include "lib/remote/piece.h"
#include "lib/remote/transport.h"

#include <math.h>
#include <stdlib.h>

#define DEFAULT_PIECE_TIME (50 * LL_MS)
/* An add may carry the counter past the end, once for each worker. Within these limits it would
 * take millions of workers at once to wrap it around. */
#define MOST_ITEMS_FOR_ADD (UINT64_C(1) << 63)
#define MOST_PIECE_FOR_ADD (UINT64_C(1) << 40)
/* Low enough for the speeds of all workers to fit in a word. */
#define MOST_SPEED 0x1p47
enum { CLAIMED = 0, TOTAL_SPEED = 8 };

struct lull_claimer {
    struct lull_remote *remote;
    struct lull_claim_options options;
    struct ll_pace pace;
    int64_t claimed_at;
    uint64_t told_speed; /* this worker's part of the sum */
    uint64_t others_speed;
};

static int fill_defaults(struct lull_claim_options *options)
{
    if (options->count && options->count - 1 > UINT64_MAX - options->first)
        return ll_fail(ERANGE, "the range runs past the largest 64-bit number");
    if (options->piece_ns < 0)
        return ll_fail(EINVAL, "piece_ns cannot be negative");
    options->piece_ns = options->piece_ns ? options->piece_ns : DEFAULT_PIECE_TIME;
    options->granule = options->granule ? options->granule : 1;
    options->max_piece = options->max_piece ? options->max_piece : UINT64_MAX;
    uint64_t granules = options->min_piece ? (options->min_piece - 1) / options->granule + 1 : 1;
    if (granules > options->max_piece / options->granule)
        return ll_fail(EINVAL, "no multiple of the granule lies from min_piece to max_piece");
    options->min_piece = granules * options->granule;
    return 0;
}

int lull_claimer_create(struct lull_remote *remote, const struct lull_claim_options *given,
                        struct lull_claimer **claimer)
{
    if (!claimer)
        return ll_fail(EINVAL, "lull_claimer_create needs a place for the claimer");
    *claimer = NULL;
    struct lull_claim_options options;
    int status = ll_sized_read(&options, sizeof options, given, "lull_claim_options");
    if (status || (status = fill_defaults(&options)) ||
        (status = ll_remote_check_place(remote, (int)ll_clamp(options.home, INT32_MIN, INT32_MAX),
                                        options.offset, LULL_CLAIM_BYTES, sizeof(uint64_t))))
        return status;
    if (!(*claimer = malloc(sizeof **claimer)))
        return ll_fail(ENOMEM, "no memory for a claimer");
    **claimer =
        (struct lull_claimer){.remote = remote, .options = options, .pace.left = options.count};
    return 0;
}

void lull_claimer_destroy(struct lull_claimer *claimer)
{
    free(claimer);
}

/* Slowing down is believed at once, and speeding up by halves. */
static void time_last_piece(struct lull_claimer *claimer)
{
    struct ll_pace *pace = &claimer->pace;
    double speed = (double)pace->last_piece / ll_seconds(ll_max(ll_now() - claimer->claimed_at, 1));
    pace->speed = pace->speed > 0 ? fmin(speed, (speed + pace->speed) / 2) : speed;
}

/* Starts to correct the sum of speeds and to learn the others' part, in the claim's round trip. */
static int start_telling_speed(struct lull_claimer *claimer, uint64_t *sum)
{
    const struct lull_claim_options *options = &claimer->options;
    uint64_t speed = (uint64_t)fmin(claimer->pace.speed, MOST_SPEED);
    uint64_t change = speed - claimer->told_speed;
    claimer->told_speed = speed;
    return lull_remote_start_fetch64(claimer->remote, LULL_ADD, (int)options->home,
                                     options->offset + TOTAL_SPEED, change, sum);
}

/* These two give the number of items claimed before this piece. */
static int take_by_adding(struct lull_claimer *claimer, uint64_t size, uint64_t *before)
{
    const struct lull_claim_options *options = &claimer->options;
    return lull_remote_start_fetch64(claimer->remote, LULL_ADD, (int)options->home,
                                     options->offset + CLAIMED, size, before);
}

static int take_by_swapping(struct lull_claimer *claimer, uint64_t size, uint64_t *before)
{
    const struct lull_claim_options *options = &claimer->options;
    for (uint64_t guess = options->count - claimer->pace.left;; guess = *before) {
        uint64_t end = size < options->count - guess ? guess + size : options->count;
        int status = lull_remote_compare_swap64(claimer->remote, (int)options->home,
                                                options->offset + CLAIMED, guess, end, before);
        if (status || *before == guess || *before >= options->count)
            return status;
    }
}

static int take(struct lull_claimer *claimer, uint64_t size, uint64_t *before)
{
    struct ll_pace *pace = &claimer->pace;
    /* A first claim never adds, so that any number of workers may come after the end. */
    bool may_add = pace->last_piece && claimer->options.count <= MOST_ITEMS_FOR_ADD &&
                   size <= MOST_PIECE_FOR_ADD;
    uint64_t told = claimer->told_speed, sum = 0;
    int status = start_telling_speed(claimer, &sum);
    if (!status)
        status = (may_add ? take_by_adding : take_by_swapping)(claimer, size, before);
    if (!status)
        status = lull_remote_quiet(claimer->remote);
    claimer->others_speed = sum - told;
    return status;
}

int lull_claim(struct lull_claimer *claimer, struct lull_piece *piece)
{
    if (!claimer || !piece)
        return ll_fail(EINVAL, "lull_claim needs a claimer and a place for the piece");
    const struct lull_claim_options *options = &claimer->options;
    struct ll_pace *pace = &claimer->pace;
    if (!pace->left)
        return 0;
    if (pace->last_piece)
        time_last_piece(claimer);
    pace->total_speed = pace->speed + (double)claimer->others_speed;
    uint64_t size = ll_piece_size(options, pace), before = 0;
    int status = take(claimer, size, &before);
    if (status)
        return status;
    uint64_t left = before < options->count ? options->count - before : 0;
    pace->last_piece = size < left ? size : left;
    pace->left = left - pace->last_piece;
    if (!left)
        return 0;
    *piece = (struct lull_piece){options->first + before, pace->last_piece};
    claimer->claimed_at = ll_now();
    return 1;
}
