/* The doorbell by which a rank wakes sleeping ranks on its host: see doorbell.h. */
#include "engine/job/doorbell.h"

#include "base/clock.h"
#include "base/sleep.h"

void ll_doorbell_arm(struct ll_listener *listener)
{
    struct ll_doorbell *bell = listener->bell;
    listener->ticket = atomic_load(&bell->rings);
    for (int channel = 0; channel < LL_CHANNEL_COUNT; channel++)
        if (channel == LL_CHANNEL_DIRECT || listener->channels >> channel & 1)
            atomic_fetch_or(&bell->armed[channel], listener->bit);
}

/* Only ringers clear bits, since a sleeper cannot know whether another shares its own.
 * A stale bit costs one needless wake call. */
bool ll_doorbell_sleep(struct ll_listener *listener, int64_t deadline)
{
    return ll_futex_wait(&listener->bell->rings, listener->ticket, listener->bit, deadline);
}

/* The ringer may have another clock. */
int64_t ll_doorbell_rung_at(const struct ll_doorbell *bell, int64_t from, int64_t to)
{
    int64_t noted = bell->rung_at;
    return noted >= from && noted <= to ? noted : to;
}

void ll_doorbell_wake(struct ll_doorbell *bell, uint32_t bits)
{
    for (int channel = 0; channel < LL_CHANNEL_COUNT; channel++)
        atomic_fetch_and(&bell->armed[channel], ~bits);
    atomic_store_explicit(&bell->rung_at, ll_now(), memory_order_relaxed);
    atomic_fetch_add(&bell->rings, 1);
    ll_futex_wake(&bell->rings, bits);
}
