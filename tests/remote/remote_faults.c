/* The cases of remote_user in which something is wrong, slow, dead or very long. */
#include "remote_user.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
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

/* The launcher must not see the signal, or it ends the job: start each rank from a shell. */
static void lose_last_rank(void)
{
    OK(lull_remote_barrier(remote));
    usleep(50000);
    if (rank == ranks - 1) {
        dprintf(STDOUT_FILENO, "killing %d\n", (int)getpid());
        raise(SIGKILL);
    }
    usleep(50000);
}

static void report_loss(int status, int64_t since)
{
    CHECK(status < 0);
    printf("rank %d: error after %d ms: %s\n", rank, (int)((lull_now() - since) / MS),
           lull_error());
    fflush(stdout);
}

void dead_target(void)
{
    lose_last_rank();
    int64_t start = lull_now();
    int status = 0;
    for (int i = 0; !status && i < 100000; i++)
        status = lull_remote_increment64(remote, ranks - 1, 0);
    int closed = lull_remote_close(remote);
    CHECK(!status || closed == status);
    report_loss(closed, start);
    exit(0);
}

/* Returns the longest that a claim took. */
static int64_t claim_all(uint64_t count, uint64_t tally)
{
    struct lull_claim_options options = {.size = sizeof options, .count = count, .max_piece = 1};
    struct lull_claimer *claimer;
    struct lull_piece piece;
    int64_t longest = 0;
    OK(lull_claimer_create(remote, &options, &claimer));
    for (int status = 1; status > 0;) {
        int64_t start = lull_now();
        CHECK((status = lull_claim(claimer, &piece)) >= 0);
        if (lull_now() - start > longest)
            longest = lull_now() - start;
        if (status)
            OK(lull_remote_update64(remote, LULL_ADD, 0, tally, piece.count));
    }
    OK(lull_remote_quiet(remote));
    lull_claimer_destroy(claimer);
    return longest;
}

/* The living finish the range, and only the closing barrier fails. */
void dead_worker(void)
{
    lose_last_rank();
    claim_all(100, LULL_CLAIM_BYTES);
    if (rank == 0)
        OK(lull_remote_wait_until64(remote, LULL_CLAIM_BYTES, LULL_EQ, 100, 0));
    usleep(200000);
    int64_t start = lull_now();
    report_loss(lull_remote_close(remote), start);
    exit(0);
}

/* Rank 1 stays away from the barrier until rank 0 has learnt of the loss there. */
void dead_behind_late(void)
{
    lose_last_rank();
    int64_t start = lull_now();
    if (rank == 0) {
        int status = lull_remote_barrier(remote);
        OK(lull_remote_increment64(remote, 1, 0));
        report_loss(status, start);
    } else {
        OK(lull_remote_wait_until64(remote, 0, LULL_EQ, 1, 0));
    }
    exit(0);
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
        CHECK(lull_now() - start < INT64_C(20000) * MS);
    if (rank)
        printf("longest claim: %d us\n", (int)(claim_all(ITEMS, LULL_CLAIM_BYTES) / 1000));
}

static long peak_kib(void)
{
    struct rusage usage;
    OK(getrusage(RUSAGE_SELF, &usage));
    return usage.ru_maxrss;
}

/* Rank 0 never calls quiet, so only back-pressure bounds what piles up, on either side. */
void flat_memory(void)
{
    const char *text = getenv("OPERATIONS");
    uint64_t count = text ? strtoull(text, NULL, 10) : 50000;
    long peaks[2];
    for (int part = 0; part < 2; part++) {
        for (uint64_t i = 0; rank == 0 && i < (part ? count : count / 10); i++)
            OK(lull_remote_increment64(remote, ranks - 1, 0));
        OK(lull_remote_barrier(remote));
        peaks[part] = peak_kib();
    }
    printf("rank %d: peak %ld KiB, then %ld KiB\n", rank, peaks[0], peaks[1]);
    CHECK(peaks[1] - peaks[0] < 2048);
    CHECK(rank < ranks - 1 || *(uint64_t *)lull_remote_region(remote) == count + count / 10);
}

/* Rank 0 comes to the barrier long after the timeout, but answers all the while. */
void late(void)
{
    for (int64_t start = lull_now(); rank == 0 && lull_now() - start < INT64_C(2500) * MS;
         usleep(1000))
        OK(lull_remote_progress(remote));
}

/* The others wait for rank 0, and say how much processor time that took. */
void idle(void)
{
    clock_t before = clock();
    struct lull_wait_stats stats = {.size = sizeof stats};
    if (rank == 0)
        usleep(500000);
    OK(lull_remote_barrier(remote));
    OK(lull_wait_stats(&stats));
    if (rank)
        printf("used %ld ms of CPU, gave back %ld ms\n",
               (long)((clock() - before) * 1000 / CLOCKS_PER_SEC),
               (long)(stats.given_back_ns / MS));
}
