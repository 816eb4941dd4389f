/* The doorbell by which a rank wakes sleeping ranks on its host: one futex word in shared memory,
 * with one of 32 bits for each sleeper. Ranks that share a bit merely wake each other in vain.
 *
 * A sleeper arms, polls once more, then sleeps. A ringer publishes its message, then rings.
 * Either the poll sees the message or the ringer sees the armed bit. */
#ifndef LULL_ENGINE_JOB_DOORBELL_H
#define LULL_ENGINE_JOB_DOORBELL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A ringer often cannot tell whom it affects, only what they would be waiting for. */
enum ll_channel {
    LL_CHANNEL_DIRECT,  /* every sleeper listens */
    LL_CHANNEL_GROUP,   /* those in a collective */
    LL_CHANNEL_SENDERS, /* those whose data has yet to be taken */
    LL_CHANNEL_MEMORY,  /* those who watch their own memory for a write */
    LL_CHANNEL_COUNT
};
#define LL_EVERYONE UINT32_MAX

struct ll_doorbell {
    _Atomic uint32_t rings;
    _Atomic uint32_t armed[LL_CHANNEL_COUNT];
    _Atomic int64_t rung_at; /* the latest ring, whoever it was for */
};

struct ll_listener {
    struct ll_doorbell *bell; /* NULL if nobody can ring */
    uint32_t bit;
    unsigned channels; /* one bit for each channel besides the direct one */
    uint32_t ticket;   /* `rings` at the time of arming */
};

static inline uint32_t ll_doorbell_bit(int rank)
{
    return UINT32_C(1) << ((unsigned)rank % 32);
}

void ll_doorbell_arm(struct ll_listener *listener);

/* Returns true if rung since arming, false at the deadline. */
bool ll_doorbell_sleep(struct ll_listener *listener, int64_t deadline);

/* When the ring came that ended a sleep from `from` to `to`. It errs late, never early. */
int64_t ll_doorbell_rung_at(const struct ll_doorbell *bell, int64_t from, int64_t to);

void ll_doorbell_wake(struct ll_doorbell *bell, uint32_t bits);

static inline uint32_t ll_doorbell_armed(struct ll_doorbell *bell, enum ll_channel channel)
{
    return atomic_load_explicit(&bell->armed[channel], memory_order_relaxed);
}

/* Does not order the caller's message first, so a sleeper that is just arming may miss it. */
static inline void ll_doorbell_tap(struct ll_doorbell *bell, enum ll_channel channel, uint32_t bits)
{
    bits &= ll_doorbell_armed(bell, channel);
    if (bits)
        ll_doorbell_wake(bell, bits);
}

static inline void ll_doorbell_ring(struct ll_doorbell *bell, enum ll_channel channel,
                                    uint32_t bits)
{
    atomic_thread_fence(memory_order_seq_cst);
    ll_doorbell_tap(bell, channel, bits);
}

#endif
