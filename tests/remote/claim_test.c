/* Work claiming in one process: the ends of the range, bad options, and the sizes of pieces. */
#include "unit.h"

#include "lib/remote/piece.h"

#include <errno.h>

static struct lull_remote *remote;

static int open_remote(void **state)
{
    (void)state;
    struct lull_remote_options options = {.size = sizeof options, .region_bytes = 128};
    return lull_remote_open(&options, &remote);
}

static int close_remote(void **state)
{
    (void)state;
    return lull_remote_close(remote);
}

static struct lull_claimer *claimer_of(struct lull_claim_options options)
{
    struct lull_claimer *claimer;
    options.size = sizeof options;
    assert_int_equal(lull_claimer_create(remote, &options, &claimer), 0);
    return claimer;
}

/* Two workers take turns. The pieces must tile the range, and latecomers find nothing. */
static void check_tiling(struct lull_claim_options options)
{
    struct lull_claimer *workers[] = {claimer_of(options), claimer_of(options)};
    struct lull_piece piece;
    uint64_t done = 0;
    for (int turn = 0; lull_claim(workers[turn % 2], &piece) > 0; turn++) {
        assert_int_equal(piece.first, options.first + done);
        assert_in_range(piece.count, 1, options.count - done);
        done += piece.count;
        assert_true(!options.granule || done == options.count || done % options.granule == 0);
    }
    assert_int_equal(done, options.count);
    for (int i = 0; i < 8; i++) {
        assert_int_equal(lull_claim(workers[i % 2], &piece), 0);
        lull_claimer_destroy(workers[i % 2]);
        workers[i % 2] = claimer_of(options);
    }
    lull_claimer_destroy(workers[0]);
    lull_claimer_destroy(workers[1]);
    memset(lull_remote_region(remote), 0, LULL_CLAIM_BYTES);
}

TEST(pieces_tile_ranges_of_any_size)
{
    check_tiling((struct lull_claim_options){.count = 0});
    check_tiling((struct lull_claim_options){.first = UINT64_MAX, .count = 1});
    check_tiling((struct lull_claim_options){.count = 100003, .granule = 64, .max_piece = 1000});
    check_tiling((struct lull_claim_options){.first = 1, .count = UINT64_MAX});
    check_tiling((struct lull_claim_options){.count = INT64_MAX, .min_piece = INT64_MAX - 1});
}

static void refused(struct lull_claim_options options, int code, const char *text)
{
    struct lull_claimer *claimer;
    options.size = sizeof options;
    assert_int_equal(lull_claimer_create(remote, &options, &claimer), -code);
    assert_mentions(lull_error(), text);
}

TEST(bad_ranges_are_refused)
{
    refused((struct lull_claim_options){.first = 2, .count = UINT64_MAX}, ERANGE, "largest");
    refused((struct lull_claim_options){.offset = 72}, ERANGE, "outside");
    refused((struct lull_claim_options){.home = INT64_C(1) << 32}, ERANGE, "no rank");
    refused((struct lull_claim_options){.granule = 8, .max_piece = 7}, EINVAL, "granule");
    refused((struct lull_claim_options){.piece_ns = -1}, EINVAL, "negative");
}

TEST(options_may_be_older_or_newer)
{
    struct {
        struct lull_remote_options known;
        uint64_t later[4];
    } options = {.known = {.size = sizeof options, .region_bytes = 8}};
    struct lull_remote *other;
    assert_int_equal(lull_remote_open(&options.known, &other), 0);
    assert_int_equal(lull_remote_close(other), 0);
    options.known.flags = 0x80;
    assert_int_equal(lull_remote_open(&options.known, &other), -EINVAL);
    options.known.size = offsetof(struct lull_remote_options, api);
    assert_int_equal(lull_remote_open(&options.known, &other), 0);
    assert_int_equal(lull_remote_close(other), 0);
    options.known.region_bytes = UINT64_MAX;
    assert_int_equal(lull_remote_open(&options.known, &other), -EINVAL);
    assert_mentions(lull_error(), "1 TiB");
}

/* In simulated time, with speeds that differ a thousandfold. */
TEST(unequal_workers_finish_together)
{
    enum { WORKERS = 4 };
    const double speeds[WORKERS] = {1e9, 2e8, 1e7, 1e6}, total = 1e9 + 2e8 + 1e7 + 1e6;
    const struct lull_claim_options options = {
        .piece_ns = 50000000, .granule = 1, .min_piece = 1, .max_piece = UINT64_MAX};
    struct ll_pace paces[WORKERS] = {0};
    double free_at[WORKERS] = {0}, longest = 0;
    int claims = 0;
    for (uint64_t left = (uint64_t)(2 * total); left; claims++) {
        int next = 0;
        for (int i = 1; i < WORKERS; i++)
            next = free_at[i] < free_at[next] ? i : next;
        uint64_t size = ll_piece_size(&options, &paces[next]);
        size = size < left ? size : left;
        left -= size;
        paces[next] = (struct ll_pace){size, left, speeds[next], total};
        double time = (double)size / speeds[next];
        free_at[next] += time;
        longest = time > longest ? time : longest;
    }
    assert_between(longest, 0.049, 0.051);
    assert_between(claims, 160, 320);
    for (int i = 0; i < WORKERS; i++)
        assert_between(free_at[i], 1.995, 2.005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_tile_ranges_of_any_size),
        cmocka_unit_test(bad_ranges_are_refused),
        cmocka_unit_test(options_may_be_older_or_newer),
        cmocka_unit_test(unequal_workers_finish_together),
    };
    return cmocka_run_group_tests(tests, open_remote, close_remote);
}
