/* Getting out of the shm provider when a rank has died with one of its locks.
 *
 * Each rank's queue has a spin lock in shared memory, which its peers take too, with no limit of
 * time: for every operation in libfabric 1.17, and for some still in 2.3. So Lull stands in for the
 * library's pthread_spin_lock, and leaves a call of its own by longjmp if it waits too long there.
 * Nothing milder keeps `timeout_ns`:
 *
 * - No call, option or hint of libfabric's bounds the wait, or ends it from another thread.
 * - Asking first whether the peer lives is too early: it may die while this rank spins.
 * - Releasing the dead rank's lock lets the provider run half a command on the program's memory.
 * - A helper thread could be given up, but would spin for good, and costs two hand-overs a call.
 * - Robust mutexes in front of the locks would have to be held for every poll, and for each peer
 *   that owes an answer, since a poll takes their locks too. A rank that waited for an answer would
 *   then keep out the rank that is to give it.
 *
 * The jump leaves only frames of that provider, on an endpoint that is never used again. Every call
 * that posts or makes progress is made in one of the two ways below. */
#ifndef LULL_LIB_REMOTE_FABRIC_GUARD_H
#define LULL_LIB_REMOTE_FABRIC_GUARD_H

#include "base/clock.h"
#include "lib/remote/fabric/fabric.h"
#include "lib/remote/loader.h"

void ll_guard_install(const struct ll_library *library);

/* Gives what `call` gives, or fails `fabric`. `peer` is the target of a post, or NULL. */
ssize_t ll_guard_call(struct ll_fabric *fabric, struct ll_fabric_peer *peer,
                      ssize_t (*call)(void *context), void *context);

/* Preparing to abandon a call costs a tenth of the rate of injections. So the frequent posts take
 * the target's lock beforehand, and the provider is handed it when it asks. */
extern LL_THREAD_LOCAL pthread_spinlock_t *ll_guard_held;
/* Tries for a short while to take a lock that was busy. */
bool ll_guard_take_soon(const struct ll_fabric *fabric, pthread_spinlock_t *lock);

/* Sender and receiver take one lock, so eager polling by either can halve the rate of a stream. */
static inline void ll_guard_stand_back(int64_t ns)
{
    for (int64_t until = ll_now() + ns; ll_now() < until;)
        ll_relax();
}

/* If it returns true, post one operation to `peer` and call ll_guard_leave(). */
static inline bool ll_guard_enter(const struct ll_fabric *fabric, const struct ll_fabric_peer *peer)
{
    if (!peer->lock)
        return !fabric->shares_locks;
    if (pthread_spin_trylock(peer->lock) && !ll_guard_take_soon(fabric, peer->lock))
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
