/* The self-test and the benchmark must turn down a format that does not do its work. */
#include "engine/benchmark.h"
#include "engine/self_test.h"
#include "unit.h"

static uint64_t shortest_cut; /* ranges of at least this many lose their last candidate */

static int search_short(void *state, const struct audit_search *search,
                        const struct lull_batch *batch, struct audit_effort *effort)
{
    struct audit_search less = *search;
    less.count -= search->count >= shortest_cut;
    int status = audit_nt.cpu->search(state, &less, batch, effort);
    effort->computed = search->count;
    return status;
}

static int benchmark_cutting(uint64_t cut)
{
    static const uint16_t digits[] = {'0', '1', '2', '3', '4', '5', '6', '7', '8', '9'};
    struct audit_piece piece = {
        .block = {audit_new_edition(), 2, {{digits, 10}, {digits, 10}}, 100, .word_count = 1},
        .count = 100};
    struct audit_searcher searcher = *audit_nt.cpu;
    struct audit_format format = audit_nt;
    searcher.search = search_short;
    format.cpu = &searcher;
    shortest_cut = cut;
    struct audit_hash costs[2];
    assert_int_equal(format.parse(format.benchmark, costs), 1);
    struct audit_benchmark benchmark = {&format, costs, &piece, "cpu", 1, .duration_ns = 1000000};
    struct audit_speed speed;
    return audit_benchmark_run(&benchmark, &speed);
}

TEST(a_searcher_that_skips_candidates_gets_no_speed)
{
    assert_int_equal(benchmark_cutting(UINT64_MAX), 0);
    assert_int_equal(benchmark_cutting(2), -EBADMSG);
    assert_mentions(audit_error(), "self-test");
    assert_int_equal(benchmark_cutting(3), -EBADMSG);
    assert_null(strstr(audit_error(), "self-test"));
}

static int compute_wrongly(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    int status = audit_nt.compute(hash, units, length);
    hash->digest[hash->digest_size - 1] ^= 1;
    return status;
}

TEST(wrong_plain_code_fails_the_self_test)
{
    struct audit_format format = audit_nt;
    assert_int_equal(audit_self_test_plain(&format), 0);
    format.compute = compute_wrongly;
    assert_int_equal(audit_self_test_plain(&format), -EBADMSG);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_searcher_that_skips_candidates_gets_no_speed),
        cmocka_unit_test(wrong_plain_code_fails_the_self_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
