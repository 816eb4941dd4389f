/* Preloaded into a stock MPI program, to find the results that depend on timing. It delays some
 * sends, and yields in UCX's idle turns, without which MPICH crawls on shared cores. */
#include <dlfcn.h>
#include <sched.h>
#include <stdint.h>
#include <time.h>

/* A handle is an int or a pointer, by the MPI. */
int MPI_Send(const void *data, int count, uintptr_t type, int rank, int tag, uintptr_t comm)
{
    static __typeof__(MPI_Send) *real;
    if (!real)
        real = dlsym(RTLD_NEXT, "MPI_Send");
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (now.tv_nsec / 1000 % 8 == 0)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    return real(data, count, type, rank, tag, comm);
}

unsigned ucp_worker_progress(void *worker)
{
    static __typeof__(ucp_worker_progress) *real;
    if (!real)
        real = dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = real(worker);
    if (!events)
        sched_yield();
    return events;
}
