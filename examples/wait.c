/* Waiting for anything that can be polled. Here it is a thread that needs 20 ms for each job.
 *
 *   cc wait.c -llull -pthread */
#include <lull/wait.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

static void *do_job(void *finished)
{
    nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    atomic_store((atomic_int *)finished, 1);
    return NULL;
}

static int is_finished(void *finished)
{
    return atomic_load((atomic_int *)finished);
}

int main(void)
{
    for (int job = 0; job < 50; job++) {
        /* Jobs that take equally long share a key, so Lull learns when to wake. */
        struct lull_work work = {.size = sizeof work, .key = 1, .started_ns = lull_now()};
        atomic_int finished = 0;
        pthread_t worker;
        if (pthread_create(&worker, NULL, do_job, &finished))
            return 1;
        if (lull_wait(is_finished, &finished, &work))
            fprintf(stderr, "%s\n", lull_error());
        pthread_join(worker, NULL);
    }
    struct lull_wait_stats stats = {.size = sizeof stats};
    lull_wait_stats(&stats);
    printf("waited %.2f s and gave back %.2f s\n", (double)stats.waited_ns * 1e-9,
           (double)stats.given_back_ns * 1e-9);
    return 0;
}
