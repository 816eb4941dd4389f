/* Preloaded into remote_user: kills the process while it holds a spin lock, once the variable
 * DIE_IN_LOCK is set. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

__attribute__((visibility("default"))) int pthread_spin_unlock(pthread_spinlock_t *lock)
{
    if (getenv("DIE_IN_LOCK"))
        raise(SIGKILL);
    __typeof__(pthread_spin_unlock) *real = dlsym(RTLD_NEXT, "pthread_spin_unlock");
    return real(lock);
}
