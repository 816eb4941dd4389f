/* Preloaded ahead of Lull, this takes the calls by which Lull reaches MPI's progress loops. */
#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>

unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*_Atomic real)(void *);
    if (!real)
        real = dlsym(dlopen("libucp.so.0", RTLD_NOW), "ucp_worker_progress");
    return real(worker);
}

int sched_yield(void)
{
    return (int)syscall(SYS_sched_yield);
}
