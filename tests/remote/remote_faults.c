/* The cases of remote_user in which something is wrong, slow or very long. */
#include "remote_user.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define REFUSED(call, code, text) CHECK((call) == -(code) && strstr(lull_error(), text))

void refusals(void)
{
    uint64_t old, two[2];
    int last = ranks - 1;
    REFUSED(lull_remote_update64(remote, LULL_ADD, last, REGION_BYTES, 1), ERANGE, "outside");
    REFUSED(lull_remote_update32(remote, LULL_ADD, last, UINT64_MAX - 3, 1), ERANGE, "outside");
    REFUSED(lull_remote_update64(remote, LULL_ADD, ranks, 0, 1), ERANGE, "no rank");
    REFUSED(lull_remote_update64(remote, LULL_ADD, -1, 0, 1), ERANGE, "no rank -1");
    REFUSED(lull_remote_update64(remote, LULL_ADD, last, 4, 1), EINVAL, "multiple of 8");
    REFUSED(lull_remote_update64(remote, LULL_READ, last, 0, 1), EINVAL, "operation");
    REFUSED(lull_remote_fetch64(remote, LULL_READ + 1, last, 0, 1, &old), EINVAL, "operation");
    REFUSED(lull_remote_fetch64(remote, LULL_ADD, last, 0, 1, NULL), EINVAL, "old value");
    REFUSED(lull_remote_put(remote, last, REGION_BYTES - 8, two, sizeof two), ERANGE, "outside");
    REFUSED(lull_remote_get(remote, last, 8, two, SIZE_MAX), ERANGE, "outside");
    REFUSED(lull_remote_wait_until64(remote, REGION_BYTES, LULL_EQ, 0, 0), ERANGE, "outside");
    REFUSED(lull_remote_wait_until64(remote, 0, LULL_NE, 0, 5 * MS), ETIMEDOUT, "5.00 ms");
    OK(lull_remote_put(remote, last, REGION_BYTES, NULL, 0));
    OK(lull_remote_fetch64(remote, LULL_READ, last, REGION_BYTES - 8, 0, &old));
    OK(lull_remote_barrier(remote));
    for (int i = 0; i < REGION_BYTES; i++)
        CHECK(((char *)lull_remote_region(remote))[i] == 0);
}

void claim_all(uint64_t count, uint64_t tally)
{
    struct lull_claim_options options = {.size = sizeof options, .count = count, .max_piece = 1};
    struct lull_claimer *claimer;
    struct lull_piece piece;
    int status;
    OK(lull_claimer_create(remote, &options, &claimer));
    while ((status = lull_claim(claimer, &piece)) > 0)
        OK(lull_remote_update64(remote, LULL_ADD, 0, tally, piece.count));
    OK(status);
    OK(lull_remote_quiet(remote));
    lull_claimer_destroy(claimer);
}

static void *signal_last_rank(void *unused)
{
    usleep(100000);
    OK(lull_remote_increment64(remote, ranks - 1, 0));
    OK(lull_remote_quiet(remote));
    return unused;
}

/* The last rank comes to the barrier only after a call that rank 0 makes while it is in it. */
void barrier_beside_thread(void)
{
    pthread_t thread;
    bool signals = rank == 0;
    if (signals)
        OK(pthread_create(&thread, NULL, signal_last_rank, NULL));
    if (rank == ranks - 1)
        OK(lull_remote_wait_until64(remote, 0, LULL_EQ, 1, 0));
    OK(lull_remote_barrier(remote));
    if (signals)
        OK(pthread_join(thread, NULL));
}

/* Rank 0 makes no call until the others have claimed everything. */
void busy_home(void)
{
    enum { ITEMS = 50 };
    const volatile uint64_t *tally = (uint64_t *)lull_remote_region(remote) + LULL_CLAIM_BYTES / 8;
    for (int64_t start = lull_now(); rank == 0 && *tally < ITEMS; stay_busy(MS))
        CHECK(lull_now() - start < PATIENCE);
    if (rank)
        claim_all(ITEMS, LULL_CLAIM_BYTES);
}

static long peak_kib(void)
{
    struct rusage usage;
    OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss;
}

/* Rank 0 never calls quiet, so only back-pressure bounds what piles up, on either side.
 * It goes through more words than merging can hold. */
void flat_memory(void)
{
    const char *text = getenv("OPERATIONS");
    uint64_t count = text ? strtoull(text, NULL, 10) : 50000;
    long peaks[2];
    for (int part = 0; part < 2; part++) {
        for (uint64_t i = 0; rank == 0 && i < (part ? count : count / 10); i++)
            OK(lull_remote_increment64(remote, ranks - 1, i * 8 % REGION_BYTES));
        OK(lull_remote_barrier(remote));
        peaks[part] = peak_kib();
    }
    printf("rank %d: peak %ld KiB, then %ld KiB\n", rank, peaks[0], peaks[1]);
    CHECK(peaks[1] - peaks[0] < 2048);
    uint64_t sum = 0;
    for (int i = 0; i < REGION_BYTES / 8; i++)
        sum += ((uint64_t *)lull_remote_region(remote))[i];
    CHECK(rank < ranks - 1 || sum == count + count / 10);
}

/* Rank 0 comes to the barrier long after the timeout, but answers all the while. */
void late(void)
{
    for (int64_t start = lull_now(); rank == 0 && lull_now() - start < INT64_C(4000) * MS;
         usleep(1000))
        OK(lull_remote_progress(remote));
}

/* The last rank waits for rank 0 until it has slept for a while. A busy host needs more rounds. */
void idle(void)
{
    struct lull_wait_stats stats = {.size = sizeof stats};
    const uint64_t *slept = lull_remote_region(remote);
    for (int64_t start = lull_now(); !*slept;) {
        CHECK(lull_now() - start < PATIENCE);
        if (rank == 0)
            usleep(200000);
        OK(lull_remote_barrier(remote));
        OK(lull_wait_stats(&stats));
        for (int to = 0; rank == ranks - 1 && stats.given_back_ns > 100 * MS && to < ranks; to++)
            OK(lull_remote_increment64(remote, to, 0));
        OK(lull_remote_barrier(remote));
    }
}

/* Meets through the launcher, after the first remote's library has. */
void second_remote(void)
{
    struct lull_remote_options options = {.size = sizeof options, .region_bytes = 8};
    struct lull_remote *second;
    OK(lull_remote_open(&options, &second));
    CHECK(lull_remote_rank(second) == rank && lull_remote_ranks(second) == ranks);
    OK(lull_remote_close(second));
}

void one_fails(void)
{
    if (rank == 1) {
        puts("rank 1 gives up");
        exit(3);
    }
    OK(lull_remote_wait_until64(remote, 0, LULL_EQ, 1, 0));
}
