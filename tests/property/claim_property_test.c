/* Threads with any options of their own claim each item of a range exactly once. */
#include "unit.h"

#include "base/hash.h"

#include <lull/claim.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { CASES = 200, MOST_WORKERS = 6, MOST_ITEMS = 20000 };

static uint64_t seed;
static struct lull_remote *remote;
static atomic_int claims_of[MOST_ITEMS];

static uint64_t random_below(uint64_t limit)
{
    static uint64_t drawn;
    return (ll_hash(ll_hash(seed, ++drawn), seed) >> 8) % limit;
}

/* Returns the options if anything went wrong, since only the main thread may assert. */
static void *work(void *context)
{
    const struct lull_claim_options *options = context;
    struct lull_claimer *claimer;
    struct lull_piece piece;
    if (lull_claimer_create(remote, options, &claimer))
        return context;
    int status;
    while ((status = lull_claim(claimer, &piece)) > 0) {
        uint64_t start = piece.first - options->first;
        if (start >= options->count || piece.count > options->count - start ||
            piece.count > options->max_piece)
            break;
        for (uint64_t i = 0; i < piece.count; i++)
            claims_of[start + i]++;
    }
    lull_claimer_destroy(claimer);
    return status ? context : NULL;
}

static void claim_a_range(uint64_t first, uint64_t count, size_t workers)
{
    struct lull_claim_options options[MOST_WORKERS];
    pthread_t threads[MOST_WORKERS];
    for (size_t i = 0; i < workers; i++) {
        uint64_t granule = 1 + random_below(UINT64_C(1) << random_below(7));
        uint64_t least = granule * (1 + random_below(4));
        options[i] = (struct lull_claim_options){
            .size = sizeof *options,
            .first = first,
            .count = count,
            .piece_ns = (int64_t)random_below(100000),
            .granule = granule,
            .min_piece = least,
            .max_piece = least + random_below(500),
        };
        assert_int_equal(pthread_create(&threads[i], NULL, work, &options[i]), 0);
    }
    for (size_t i = 0; i < workers; i++) {
        void *fault;
        assert_int_equal(pthread_join(threads[i], &fault), 0);
        assert_null(fault);
    }
}

TEST(each_item_is_claimed_once)
{
    struct lull_remote_options options = {
        .size = sizeof options, .region_bytes = LULL_CLAIM_BYTES, .flags = LULL_REMOTE_THREADS};
    assert_int_equal(lull_remote_open(&options, &remote), 0);
    for (int i = 0; i < CASES; i++) {
        uint64_t count = 1 + random_below(MOST_ITEMS);
        const uint64_t firsts[] = {0, UINT32_MAX - count / 2, INT64_MAX - count / 2, -count};
        claim_a_range(firsts[i % 4], count, 1 + random_below(MOST_WORKERS));
        for (uint64_t item = 0; item < count; item++)
            assert_int_equal(atomic_exchange(&claims_of[item], 0), 1);
        memset(lull_remote_region(remote), 0, LULL_CLAIM_BYTES);
    }
    assert_int_equal(lull_remote_close(remote), 0);
}

int main(void)
{
    const char *given = getenv("PROPERTY_SEED");
    seed = given ? strtoull(given, NULL, 10) : 1;
    print_message("PROPERTY_SEED=%llu\n", (unsigned long long)seed);
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_item_is_claimed_once)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
