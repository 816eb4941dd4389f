/* The cases of remote_user in which the last rank is killed. They need an empty working folder, and
 * each rank started from a shell, since a launcher that sees the signal ends the job. */
#include "remote_user.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

/* A barrier of the first `count` ranks through files, so that none owes another an answer after it.
 * An error of the transport lasts, and is left for the caller's next call. */
static void meet_outside(const char *name, int count)
{
    char path[64];
    snprintf(path, sizeof path, "%s-%d", name, rank);
    OK(close(creat(path, 0600)));
    for (int other = 0; other < count; other++) {
        snprintf(path, sizeof path, "%s-%d", name, other);
        for (; access(path, F_OK); usleep(1000))
            lull_remote_progress(remote);
    }
}

/* With fatal_unlock.c preloaded, LOCK_OF names the rank whose lock it takes along. */
static void die(void)
{
    const char *owner = getenv("LOCK_OF");
    dprintf(STDOUT_FILENO, "killing %d\n", (int)getpid());
    if (owner) {
        OK(setenv("DIE_IN_LOCK", "1", 1));
        OK(lull_remote_increment64(remote, (int)strtol(owner, NULL, 10), 0));
    }
    raise(SIGKILL);
}

/* Returns once it is dead, which the system shows by releasing its lock on a file. */
static void lose_last_rank(void)
{
    int life = open("life", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (rank == ranks - 1)
        OK(flock(life, LOCK_EX));
    OK(lull_remote_barrier(remote));
    meet_outside("ready", ranks);
    if (rank == ranks - 1)
        die();
    OK(flock(life, LOCK_SH));
}

static void report_loss(int status, int64_t since)
{
    CHECK(status < 0);
    printf("pid %d, rank %d: error after %d ms: %s\n", (int)getpid(), rank,
           (int)((lull_now() - since) / MS), lull_error());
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

/* The living finish the range, and only the closing barrier fails. */
void dead_worker(void)
{
    lose_last_rank();
    claim_all(100, LULL_CLAIM_BYTES);
    if (rank == 0)
        OK(lull_remote_wait_until64(remote, LULL_CLAIM_BYTES, LULL_EQ, 100, PATIENCE));
    meet_outside("done", ranks - 1);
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
        OK(lull_remote_wait_until64(remote, 0, LULL_EQ, 1, PATIENCE));
    }
    exit(0);
}
