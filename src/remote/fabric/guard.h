/* Getting out of the shm provider when a rank has died with one of its locks.
 *
 * In libfabric 1.17 each rank's queue has a spin lock in shared memory, which its peers take too.
 * Taking such a lock over is no cure, as the queue may hold half a command. So Lull stands in for
 * the library's pthread_spin_lock, and abandons a call of its own that waits too long there.
 * Every call that posts or makes progress is made in one of the two ways below. */
#ifndef LULL_REMOTE_FABRIC_GUARD_H
#define LULL_REMOTE_FABRIC_GUARD_H

#include "core/clock.h"
#include "remote/fabric/fabric.h"
#include "remote/loader.h"

void ll_guard_install(const struct ll_library *library);

/* Gives what `call` gives, or fails `fabric`. `peer` is the target of a post, or NULL. */
ssize_t ll_guard_call(struct ll_fabric *fabric, struct ll_fabric_peer *peer,
                      ssize_t (*call)(void *context), void *context);

/* Preparing to abandon a call costs a tenth of the rate of injections. So the frequent posts take
 * the target's lock beforehand, and the provider is handed it when it asks. */
extern LL_THREAD_LOCAL pthread_spinlock_t *ll_guard_held;
/* Tries for a short while. */
bool ll_guard_spin(pthread_spinlock_t *lock);

/* If it returns true, post one operation to `peer` and call ll_guard_leave(). */
static inline bool ll_guard_enter(const struct ll_fabric *fabric, const struct ll_fabric_peer *peer)
{
    if (!peer->lock)
        return !fabric->shares_locks;
    if (pthread_spin_trylock(peer->lock) && !ll_guard_spin(peer->lock))
        return false;
    ll_guard_held = peer->lock;
    return true;
}

static inline void ll_guard_leave(void)
{
    if (ll_guard_held) {
        pthread_spin_unlock(ll_guard_held);
        ll_guard_held = NULL;
    }
}

#endif
