/* Yields where Lull must take no lock: briefly, and then for long in a signal handler, while
 * another thread holds the loader's lock and waits for the yields to end. */
#include "base/clock.h"

#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>

static sem_t locked, finished;

static void yield_for(int64_t cpu_time)
{
    int64_t end = ll_clock(CLOCK_THREAD_CPUTIME_ID) + cpu_time, deadline = ll_now() + LL_S;
    while (ll_clock(CLOCK_THREAD_CPUTIME_ID) < end && ll_now() < deadline)
        sched_yield();
}

static void on_signal(int number)
{
    (void)number;
    yield_for(50 * LL_MS);
}

static int hold(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)info, (void)size, (void)context;
    sem_post(&locked);
    sem_wait(&finished);
    return 1;
}

static void *hold_loader(void *unused)
{
    dl_iterate_phdr(hold, NULL);
    return unused;
}

int main(void)
{
    pthread_t holder;
    if (sem_init(&locked, 0, 0) || sem_init(&finished, 0, 0) ||
        sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL) ||
        pthread_create(&holder, NULL, hold_loader, NULL))
        return 1;
    sem_wait(&locked);
    yield_for(5 * LL_MS);
    raise(SIGUSR1);
    sem_post(&finished);
    pthread_join(holder, NULL);
    puts("done");
    return 0;
}
