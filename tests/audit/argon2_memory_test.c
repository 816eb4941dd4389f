/* Argon2 hashes that are too large for the memory there is, or for every thread to hold one. */
#include "formats/argon2/pool.h"
#include "kdf_check.h"
#include "unit.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { THREADS = 4, TURNS = 3, AREA_BYTES = 128 << 20 };

static const char huge[] = "$argon2id$v=19$m=4294967295,t=1,p=1$c2FsdHNhbHQ$NirnWZ0+yQg";

static void assert_too_large(int status)
{
    assert_int_equal(status, -ENOMEM);
    assert_mentions(audit_error(), "needs 4096.0 GiB of memory, and ");
    assert_mentions(audit_error(), " has ");
}

static void check_refusal(const struct audit_searcher *searcher, struct lull_device *device)
{
    struct audit_hash hash = kdf_parse(&audit_argon2, huge);
    struct audit_block block = {.edition = 1, .per_word = 1, .word_count = 1};
    struct audit_targets targets = {hash.salt, hash.digest, hash.salt_size, hash.digest_size, 1, 1};
    struct audit_shape shape;
    void *state;
    assert_int_equal(searcher->open(device, 1, &state), 0);
    assert_too_large(searcher->prepare(state, &block, &targets, &shape));
    searcher->close(state);
}

TEST(the_cpu_refuses_too_large_a_hash)
{
    struct audit_hash hash = kdf_parse(&audit_argon2, huge);
    assert_too_large(audit_argon2.compute(&hash, NULL, 0));
    check_refusal(audit_argon2.cpu, NULL);
}

TEST(a_device_refuses_too_large_a_hash)
{
    struct lull_device *device = NULL;
    struct lull_device_info info = {.size = sizeof info};
    if (lull_device_open(getenv("LULL_TEST_DEVICE"), &device) < 0)
        skip();
    check_refusal(audit_argon2.device, device);
    assert_int_equal(lull_device_describe(device, &info), 0);
    assert_mentions(audit_error(), info.name);
    lull_device_close(device);
}

static struct {
    pthread_barrier_t ready, limited;
    atomic_int holding, overlaps, turns;
} race;

static void *take_turns(void *unused)
{
    free(strdup("")); /* the thread's heap takes address space too */
    pthread_barrier_wait(&race.ready);
    pthread_barrier_wait(&race.limited);
    struct audit_area *area;
    for (int turn = 0; turn < TURNS && audit_pool_take(AREA_BYTES, &area) == 0; turn++) {
        race.overlaps += race.holding++ > 0;
        usleep(5000);
        race.holding--;
        race.turns++;
        audit_pool_return(area);
    }
    return unused;
}

static rlim_t mapped_bytes(void)
{
    char text[64] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    return strtoull(text, NULL, 10) * sysconf(_SC_PAGESIZE);
}

/* qemu accepts a limit on the address space and ignores it. */
static bool limits_hold(void)
{
    struct rlimit usual, seen;
    getrlimit(RLIMIT_AS, &usual);
    setrlimit(RLIMIT_AS, &(struct rlimit){usual.rlim_cur / 2, usual.rlim_max});
    getrlimit(RLIMIT_AS, &seen);
    setrlimit(RLIMIT_AS, &usual);
    return seen.rlim_cur != usual.rlim_cur;
}

TEST(threads_take_turns_in_memory_for_one)
{
    if (!limits_hold())
        skip();
    pthread_t threads[THREADS];
    pthread_barrier_init(&race.ready, NULL, THREADS + 1);
    pthread_barrier_init(&race.limited, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, take_turns, NULL), 0);
    pthread_barrier_wait(&race.ready);

    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    struct rlimit tight = {mapped_bytes() + AREA_BYTES * 15L / 8, usual.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_AS, &tight), 0);
    audit_pool_join();
    pthread_barrier_wait(&race.limited);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    struct audit_area *area;
    int status = audit_pool_take(2L * AREA_BYTES, &area);
    audit_pool_leave();
    setrlimit(RLIMIT_AS, &usual);

    assert_int_equal(race.turns, THREADS * TURNS);
    assert_int_equal(race.overlaps, 0);
    assert_int_equal(status, -ENOMEM);
    assert_mentions(audit_error(), "needs 256.0 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_take_turns_in_memory_for_one),
        cmocka_unit_test(the_cpu_refuses_too_large_a_hash),
        cmocka_unit_test(a_device_refuses_too_large_a_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
