/* Sleeping while holding the MPI library's lock, under MPI_THREAD_MULTIPLE.
 *
 * MPICH runs its progress loop under a lock, so a thread that sleeps there stops all the others.
 * It may do so only when every thread inside MPI has, since anything last happened, polled its own
 * requests and found that it would sleep too. Each such happening starts a new round. */
#include "hook/mpi/mpi.h"

enum { TURNS_TO_SETTLE = 2 };

/* One word, so that it changes as a whole: round << 32 | settled threads << 16 | threads inside. */
static _Atomic uint64_t state;
#define ONE_SETTLED (UINT64_C(1) << 16)

static uint32_t round_of(uint64_t value)
{
    return (uint32_t)(value >> 32);
}

static unsigned inside(uint64_t value)
{
    return (uint16_t)value;
}

static unsigned new_round(int arrivals)
{
    uint64_t old = state, next;
    do
        next = (uint64_t)(round_of(old) + 1) << 32 | (uint16_t)((int)inside(old) + arrivals);
    while (!atomic_compare_exchange_weak(&state, &old, next));
    return inside(next);
}

/* The sleeper may hold the lock or, in Open MPI, be the one thread that makes progress for all. */
void mpi_threads_enter(void)
{
    if (new_round(1) > 1 && mpi_library.bell)
        ll_doorbell_ring(mpi_library.bell, LL_CHANNEL_DIRECT, mpi_library.own_bit);
}

void mpi_threads_leave(void)
{
    new_round(-1);
}

void mpi_threads_stir(void)
{
    new_round(0);
}

bool mpi_threads_may_sleep(void)
{
    struct mpi_thread *thread = &hook_this_thread->mpi;
    uint64_t now = state;
    if (inside(now) <= 1)
        return true;
    if (round_of(now) != thread->seen_round) {
        thread->seen_round = round_of(now);
        thread->polls_at_round = thread->polls;
        thread->settled = false;
    }
    if (!thread->settled && thread->polls - thread->polls_at_round >= TURNS_TO_SETTLE)
        thread->settled = atomic_compare_exchange_strong(&state, &now, now + ONE_SETTLED);
    now = state;
    return round_of(now) == thread->seen_round && (uint16_t)(now / ONE_SETTLED) >= inside(now);
}
