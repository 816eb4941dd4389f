/* Bayesian optimisation over a pool of candidates. After a few points that the prior favours, each
 * step takes the candidate with the greatest expected improvement. The pool is a random sample and
 * the neighbours of good points, so that a step costs the same in any space. */
#include "lib/tune/search.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/order.h"
#include "lib/tune/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPENING = 3,         /* points that are chosen without the model, */
    OPENING_CHOICE = 64, /* each as the prior's favourite of this many */
    LEARNING_STEPS = 4,  /* each time that the evaluations have grown by an eighth */
    LEADERS = 5,         /* the points whose neighbours are candidates */
    POOL_SIZE = 3072,
    POOL_KEPT = 200,
    POOL_DEALT = 1000,
    REACH = 16,    /* a neighbour moves one parameter by up to this many places, or by chance */
    HEADROOM = 32, /* the observations that a full model drops, to go on */
};

/* Only a clear gain counts, or else a plateau of equal points would hold the search. */
#define CLEAR_GAIN .29F
#define DARING .73F /* the share of the model's deviation that counts */

/* A slow point is mostly slow for one reason of its own, such as spilled registers, and says little
 * about its other values. So the noise of a score grows with the square of its rank, up to this
 * many times; and a failure scores no worse than this share of the way down the ranking. */
#define DOUBT_OF_THE_SLOWEST 7.
#define RANK_OF_A_FAILURE .68

struct ll_search {
    const struct lull_space *space;
    uint64_t random;
    struct ll_point_set deck;
    size_t dealt;

    struct ll_point_set tried;
    double times[LULL_TUNE_MAX_EVALUATIONS];
    struct ll_ranked ranking[LULL_TUNE_MAX_EVALUATIONS]; /* of `tried`, the fastest first */

    struct ll_traits traits;
    struct ll_model model;
    size_t observed[LL_MODEL_SIZE]; /* the model's observations, as indexes in `tried` */
    size_t absorbed;                /* how much of `tried` the model has been offered */
    size_t next_lesson;

    struct ll_point_set pool;
    struct ll_probe probes[POOL_SIZE];
    struct ll_ranked promise[POOL_SIZE]; /* by place in the pool; the lowest key is best */
};

static size_t random_below(struct ll_search *search, size_t limit)
{
    search->random += UINT64_C(0x9e3779b97f4a7c15);
    return ll_hash(ll_hash(search->random, 1), 2) % limit;
}

static bool is_tried(const struct ll_search *search, const uint16_t *point)
{
    return ll_point_set_find(&search->tried, point) >= 0;
}

/* The deck's next point that has not been tried, or NULL. */
static const uint16_t *deal(struct ll_search *search)
{
    for (size_t i = 0; i < search->deck.count; i++) {
        const uint16_t *point =
            ll_point_set_at(&search->deck, search->dealt++ % search->deck.count);
        if (!is_tried(search, point))
            return point;
    }
    return NULL;
}

static const uint16_t *ranked_point(const struct ll_search *search, size_t rank)
{
    return ll_point_set_at(&search->tried, search->ranking[rank].index);
}

/* How many tried points are faster than `time`. */
static size_t rank_of(const struct ll_search *search, double time)
{
    size_t low = 0, high = search->tried.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (search->ranking[middle].key < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* By rank, so that neither a failure nor a very slow point distorts the model. The logarithm
 * spreads the fastest points out, since the search is about them. Scores span about 1.8. */
static float score_of(const struct ll_search *search, double time)
{
    double share = ((double)rank_of(search, time) + .5) / (double)(search->tried.count + 1);
    share = isfinite(time) ? share : fmin(share, RANK_OF_A_FAILURE);
    return (float)(-1.53 * log(share + .45));
}

static void observe(struct ll_search *search, size_t index)
{
    double share = (double)rank_of(search, search->times[index]) / (double)search->tried.count;
    search->observed[search->model.count] = index;
    ll_model_add(&search->model, ll_point_set_at(&search->tried, index),
                 (float)(1 + DOUBT_OF_THE_SLOWEST * share * share));
}

static void update_scores(struct ll_search *search)
{
    for (size_t i = 0; i < search->model.count; i++)
        search->model.scores[i] = score_of(search, search->times[search->observed[i]]);
    ll_model_update(&search->model);
}

/* When not all fit, the model gets the fastest points and an even sample of the rest. */
static void rebuild_model(struct ll_search *search)
{
    size_t count = search->tried.count;
    size_t kept = (size_t)ll_min((int64_t)count, LL_MODEL_SIZE - HEADROOM), fastest = kept / 2;
    search->model.count = 0;
    for (size_t i = 0; i < kept; i++) {
        size_t rank =
            i < fastest ? i : fastest + (i - fastest) * (count - fastest) / (kept - fastest);
        observe(search, search->ranking[rank].index);
    }
    search->absorbed = count;
    update_scores(search);
    ll_model_learn(&search->model, LEARNING_STEPS);
    search->next_lesson = count + (size_t)ll_clamp((int64_t)count / 8, 2, HEADROOM);
}

static int offer(struct ll_search *search, const uint16_t *point)
{
    if (search->pool.count == POOL_SIZE || is_tried(search, point))
        return 0;
    search->probes[search->pool.count].known = 0;
    int added = ll_point_set_add(&search->pool, point);
    return added < 0 ? added : 0;
}

/* Where the constraints forbid a move, a second parameter may have to move along. */
static bool repair(struct ll_search *search, uint16_t *point, size_t moved)
{
    const struct lull_space *space = search->space;
    size_t start = random_below(search, 2 * space->width);
    for (size_t k = 0; k < 2 * space->width; k++) {
        size_t turn = (start + k) % (2 * space->width), i = turn / 2;
        uint16_t was = point[i];
        point[i] += turn % 2 ? 1 : -1;
        if (i != moved && point[i] < space->parameters[i].count && ll_space_allows(space, point))
            return true;
        point[i] = was;
    }
    return false;
}

static int offer_neighbours(struct ll_search *search, const uint16_t *centre)
{
    const struct lull_space *space = search->space;
    int status = 0;
    for (size_t i = 0; i < space->width; i++) {
        size_t count = space->parameters[i].count;
        for (size_t k = 0; !status && k < count && k < 2 * REACH; k++) {
            uint16_t point[LULL_TUNE_MAX_PARAMETERS];
            memcpy(point, centre, space->width * sizeof *point);
            if (count <= 2 * REACH)
                point[i] = (uint16_t)k;
            else if (k <= REACH)
                point[i] = (uint16_t)ll_clamp(centre[i] + (int64_t)k - REACH / 2, 0, count - 1);
            else
                point[i] = (uint16_t)random_below(search, count);
            if (ll_space_allows(space, point) || repair(search, point, i))
                status = offer(search, point);
        }
    }
    return status;
}

/* Keeps the most promising of the old pool, so that it climbs towards the model's own peaks. */
static int refill_pool(struct ll_search *search)
{
    struct ll_point_set old = search->pool;
    search->pool = (struct ll_point_set){.width = old.width};
    qsort(search->promise, old.count, sizeof *search->promise, ll_by_key);
    int status = 0;
    for (size_t i = 0; !status && i < LEADERS && i < search->tried.count; i++)
        status = offer_neighbours(search, ranked_point(search, i));
    for (size_t i = 0; !status && i < POOL_KEPT && i < old.count; i++) {
        const uint16_t *point = ll_point_set_at(&old, search->promise[i].index);
        status = i < LEADERS - 1 ? offer_neighbours(search, point) : 0;
        status = status ? status : offer(search, point);
    }
    for (size_t i = 0; !status && i < POOL_DEALT && i < search->deck.count; i++)
        status =
            offer(search, ll_point_set_at(&search->deck, search->dealt++ % search->deck.count));
    ll_point_set_free(&old);
    return status;
}

static int absorb(struct ll_search *search)
{
    if (search->tried.count >= search->next_lesson) {
        rebuild_model(search);
        return refill_pool(search);
    }
    int status = 0;
    for (; !status && search->absorbed < search->tried.count; search->absorbed++) {
        observe(search, search->absorbed);
        if (rank_of(search, search->times[search->absorbed]) < LEADERS)
            status = offer_neighbours(search, ll_point_set_at(&search->tried, search->absorbed));
    }
    update_scores(search);
    return status;
}

static double expected_improvement(struct ll_prediction prediction, float best)
{
    double gain = prediction.mean - best - CLEAR_GAIN, deviation = DARING * prediction.deviation;
    double z = gain / deviation;
    return gain * erfc(-z * M_SQRT1_2) / 2 + deviation * exp(-z * z / 2) / sqrt(2 * M_PI);
}

/* NULL if all of the pool has been tried. */
static const uint16_t *most_promising(struct ll_search *search)
{
    float top = score_of(search, search->ranking[0].key);
    const uint16_t *best = NULL;
    double most = -1;
    for (size_t i = 0; i < search->pool.count; i++) {
        const uint16_t *point = ll_point_set_at(&search->pool, i);
        double gain = -1;
        if (!is_tried(search, point))
            gain = expected_improvement(ll_model_predict(&search->model, point, &search->probes[i]),
                                        top);
        search->promise[i] = (struct ll_ranked){-gain, i};
        if (gain > most) {
            most = gain;
            best = point;
        }
    }
    return best;
}

static const uint16_t *favourite(struct ll_search *search)
{
    const uint16_t *best = NULL, *point;
    float most = -INFINITY, row[LL_MAX_TRAITS];
    for (int i = 0; i < OPENING_CHOICE && (point = deal(search)); i++) {
        ll_traits_of(&search->traits, point, row);
        float prior = ll_traits_prior(&search->traits, row);
        if (prior > most) {
            most = prior;
            best = point;
        }
    }
    return best;
}

int ll_search_ask(struct ll_search *search, uint16_t *point)
{
    const uint16_t *choice = NULL;
    if (search->tried.count < OPENING) {
        choice = favourite(search);
    } else if (isfinite(search->ranking[0].key)) {
        int status = absorb(search);
        if (status)
            return status;
        choice = most_promising(search);
    }
    choice = choice ? choice : deal(search);
    if (choice)
        memcpy(point, choice, search->space->width * sizeof *point);
    return choice != NULL;
}

int ll_search_tell(struct ll_search *search, const uint16_t *point, double time)
{
    size_t index = search->tried.count, rank = rank_of(search, nextafter(time, INFINITY));
    if (index == LULL_TUNE_MAX_EVALUATIONS)
        return ll_fail(E2BIG, "a search makes at most %d evaluations", LULL_TUNE_MAX_EVALUATIONS);
    int added = ll_point_set_add(&search->tried, point);
    if (added <= 0)
        return added;
    struct ll_ranked *place = &search->ranking[rank];
    memmove(place + 1, place, (index - rank) * sizeof *place);
    *place = (struct ll_ranked){time, index};
    search->times[index] = time;
    return 0;
}

int ll_search_create(const struct lull_space *space, uint64_t seed, struct ll_search **result,
                     struct ll_space_size *size)
{
    struct ll_search *search = *result = calloc(1, sizeof *search);
    if (!search)
        return ll_fail(ENOMEM, "no memory for the search");
    search->space = space;
    search->random = ll_hash(ll_hash(seed, 1), 2);
    search->deck.width = search->tried.width = search->pool.width = space->width;
    int status = ll_space_shuffle(space, search->random, &search->deck, size);
    status = status ? status : ll_traits_init(&search->traits, space);
    ll_model_init(&search->model, &search->traits);
    return status;
}

void ll_search_destroy(struct ll_search *search)
{
    if (!search)
        return;
    ll_point_set_free(&search->deck);
    ll_point_set_free(&search->tried);
    ll_point_set_free(&search->pool);
    ll_traits_free(&search->traits);
    free(search);
}
