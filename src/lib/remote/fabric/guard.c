/* Standing in for the shm provider's spin locks: see guard.h. */
#include "lib/remote/fabric/guard.h"

#include "base/error.h"
#include "base/sleep.h"
#include "base/text.h"

#include <rdma/fi_cm.h>
#include <setjmp.h>
#include <sys/mman.h>

/* A holder that keeps a lock for so many looks is not running, and may need this core. */
enum { LOOKS_BEFORE_A_NAP = 4096 };
#define NAP (50 * LL_US)

/* The target holds its lock while it works off a stream, and each look at the lock takes that cache
 * line from it. Looking this seldom makes a stream of adds 1.3 times as fast. */
#define DRAINING_TIME (1 * LL_US)
enum { POSTS_IN_A_STREAM = 3, SPARSE_LOOKS = 8 };

struct escape {
    jmp_buf back;
    int64_t timeout;
    pthread_spinlock_t *first_lock; /* that the call took */
};

/* Set only within a guarded call. Others' use of libfabric locks as it always did. */
static LL_THREAD_LOCAL struct escape *escape;

LL_THREAD_LOCAL pthread_spinlock_t *ll_guard_held;

/* Its value differs between processors. */
static pthread_spinlock_t free_lock;

static bool take_if_free(pthread_spinlock_t *lock)
{
    return __atomic_load_n(lock, __ATOMIC_RELAXED) == free_lock && !pthread_spin_trylock(lock);
}

static bool spin(pthread_spinlock_t *lock)
{
    for (int look = 0; look < LOOKS_BEFORE_A_NAP; look++) {
        if (take_if_free(lock))
            return true;
        ll_relax();
    }
    return false;
}

bool ll_guard_take_soon(const struct ll_fabric *fabric, pthread_spinlock_t *lock)
{
    for (int look = 0; look < SPARSE_LOOKS && fabric->in_flight >= POSTS_IN_A_STREAM; look++) {
        ll_guard_stand_back(DRAINING_TIME);
        if (take_if_free(lock))
            return true;
    }
    return spin(lock);
}

__attribute__((noinline)) static int lock_or_escape(pthread_spinlock_t *lock)
{
    if (!escape->first_lock)
        escape->first_lock = lock;
    if (!pthread_spin_trylock(lock))
        return 0;
    for (int64_t since = 0; !spin(lock);) {
        int64_t now = ll_now();
        since = since ? since : now;
        if (now - since > escape->timeout)
            longjmp(escape->back, 1);
        ll_sleep_until(LL_SLEEP_AUTO, now + NAP);
    }
    return 0;
}

static int take_lock(pthread_spinlock_t *lock)
{
    if (lock != ll_guard_held)
        return escape ? lock_or_escape(lock) : pthread_spin_lock(lock);
    ll_guard_held = NULL;
    return 0;
}

void ll_guard_install(const struct ll_library *library)
{
    pthread_spin_init(&free_lock, PTHREAD_PROCESS_SHARED);
    ll_library_rebind(library, "pthread_spin_lock", take_lock);
}

/* The abandoned call may hold other locks, so nothing of libfabric's can be closed. Only the
 * endpoint's file in /dev/shm would outlive the process; its name ends the endpoint's address. */
static int abandon(struct ll_fabric *fabric)
{
    char address[LL_MOST_GATHERED] = "";
    fi_getname(&fabric->endpoint->fid, address, &(size_t){sizeof address - 1});
    const char *name = strrchr(address, '/');
    if (name)
        shm_unlink(name);
    fabric->abandoned = true;
    return ll_fabric_fail(fabric,
                          ll_fail(ETIMEDOUT, "shm: a rank has held the lock of a queue for %s",
                                  ll_time_label(fabric->transport.timeout).text));
}

ssize_t ll_guard_call(struct ll_fabric *fabric, struct ll_fabric_peer *peer,
                      ssize_t (*call)(void *context), void *context)
{
    if (!fabric->shares_locks)
        return call(context);
    struct escape here; /* not zeroed, as it is large */
    here.timeout = fabric->transport.timeout;
    here.first_lock = NULL;
    if (setjmp(here.back)) {
        escape = NULL;
        return abandon(fabric);
    }
    escape = &here;
    ssize_t result = call(context);
    escape = NULL;
    if (peer && !result)
        peer->lock = here.first_lock;
    return result;
}
