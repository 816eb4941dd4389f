/* Drawing allowed points at random, without walking through all of a large space. */
#include "base/error.h"
#include "base/hash.h"
#include "base/order.h"
#include "lib/tune/space.h"

#include <stdlib.h>

enum {
    FULL_DECK = LULL_TUNE_MAX_EVALUATIONS,
    /* Where few points are allowed, a smaller deck saves seconds at the start. */
    SMALL_DECK = 4096,
    PATIENT_TRIES = 1 << 21,
    MOST_TRIES = 1 << 26,
};

/* Orders by a hash of the point, so the order in which they were listed has no effect. */
static int shuffle_list(const struct lull_space *space, uint64_t seed, struct ll_point_set *deck,
                        struct ll_space_size *size)
{
    const struct ll_point_set *listed = &space->listed;
    struct ll_ranked *order = malloc(listed->count * sizeof *order);
    if (!order)
        return ll_fail(ENOMEM, "no memory to shuffle %zu points", listed->count);
    double cut = space->allowed ? 1 : 1.05 * FULL_DECK / (double)listed->count;
    size_t count = 0;
    for (size_t i = 0; i < listed->count; i++) {
        const uint16_t *point = ll_point_set_at(listed, i);
        double key = (double)(ll_point_hash(seed, point, space->width) >> 11) * 0x1p-53;
        if (key < cut && (!space->allowed || ll_space_allows(space, point)))
            order[count++] = (struct ll_ranked){key, i};
    }
    qsort(order, count, sizeof *order, ll_by_key);
    int status = 0;
    for (size_t i = 0; status >= 0 && i < count && i < FULL_DECK; i++)
        status = ll_point_set_add(deck, ll_point_set_at(listed, order[i].index));
    free(order);
    *size = (struct ll_space_size){.points = (double)(space->allowed ? count : listed->count)};
    return status < 0 ? status : 0;
}

/* Maps the numbers of `bits` bits onto themselves: each step can be undone. */
static uint64_t permute(uint64_t number, int bits, uint64_t seed)
{
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    for (int round = 0; round < 4; round++) {
        seed = ll_hash(seed, round);
        number = (number + seed) * UINT64_C(0x9e3779b97f4a7c15) & mask;
        number ^= number >> (bits / 2 + 1);
    }
    return number;
}

static int shuffle_grid(const struct lull_space *space, uint64_t seed, struct ll_point_set *deck,
                        struct ll_space_size *size)
{
    uint64_t grid = 1, tries = 0;
    for (size_t i = 0; i < space->width; i++)
        if (__builtin_mul_overflow(grid, space->parameters[i].count, &grid) || grid >> 62)
            return ll_fail(E2BIG, "the parameters have 2^62 combinations or more");
    int bits = 64 - __builtin_clzll(grid);
    for (uint64_t step = 0; tries < grid && tries < MOST_TRIES; step++) {
        if (deck->count >= (tries < PATIENT_TRIES ? FULL_DECK : SMALL_DECK))
            break;
        uint64_t number = permute(step, bits, seed);
        if (number >= grid)
            continue;
        tries++;
        uint16_t point[LULL_TUNE_MAX_PARAMETERS];
        for (size_t i = 0; i < space->width; i++) {
            point[i] = (uint16_t)(number % space->parameters[i].count);
            number /= space->parameters[i].count;
        }
        int status = ll_space_allows(space, point) ? ll_point_set_add(deck, point) : 0;
        if (status < 0)
            return status;
    }
    if (!deck->count && tries < grid)
        return ll_fail(ENOENT, "the constraints allow none of %d random points", MOST_TRIES);
    size->estimated = (space->allowed && tries < grid) || grid > UINT64_C(1) << 53;
    size->points =
        space->allowed ? (double)deck->count * ((double)grid / (double)tries) : (double)grid;
    return 0;
}

int ll_space_shuffle(const struct lull_space *space, uint64_t seed, struct ll_point_set *deck,
                     struct ll_space_size *size)
{
    if (!space->width)
        return ll_fail(EINVAL, "the space has no parameters");
    int status = (space->listed.count ? shuffle_list : shuffle_grid)(space, seed, deck, size);
    return status || deck->count ? status : ll_fail(ENOENT, "the constraints allow no point");
}
