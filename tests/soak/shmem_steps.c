/* The OpenSHMEM steps of a lap: puts with a flag, polling, locks and atomics. */
#include "laps.h"

#include <shmem.h>

enum { MOST = 4096 };

static struct {
    double in[MOST];
    long flag, lock, counter;
    uint64_t term;
} * heap;

/* The flag counts up and is never cleared: a put may store its bytes twice, as memcpy does, and
 * the second store would undo the clearing. */
static void exchange(bool by_polling)
{
    static long turn;
    static double out[MOST];
    int count = 1 + draw(MOST), next = (rank + 1) % ranks;
    fill(out, count);
    shmem_double_put(heap->in, out, (size_t)count, next);
    shmem_fence();
    shmem_long_p(&heap->flag, ++turn, next);
    shmem_quiet();
    if (!by_polling)
        shmem_long_wait_until(&heap->flag, SHMEM_CMP_EQ, turn);
    while (!shmem_long_test(&heap->flag, SHMEM_CMP_EQ, turn))
        continue;
    note(heap->in, (size_t)count * sizeof *out);
    shmem_barrier_all();
}

static void waits(void)
{
    exchange(false);
}

static void polls(void)
{
    exchange(true);
}

static void take_counter(void)
{
    shmem_barrier_all();
    note(&heap->counter, sizeof heap->counter);
    heap->counter = 0;
    shmem_barrier_all();
}

static void locks(void)
{
    int target = draw(ranks);
    shmem_set_lock(&heap->lock);
    someone_is_late();
    shmem_long_p(&heap->counter, shmem_long_g(&heap->counter, target) + rank + 1, target);
    shmem_quiet();
    shmem_clear_lock(&heap->lock);
    take_counter();
}

static void atomics(void)
{
    int target = draw(ranks);
    shmem_long_atomic_fetch_add(&heap->counter, draw(1000) + rank, target);
    take_counter();
}

void (*const steps[])(void) = {waits, polls, locks, atomics, NULL};

void library_start(bool threads)
{
    int provided;
    shmem_init_thread(threads ? SHMEM_THREAD_MULTIPLE : SHMEM_THREAD_SINGLE, &provided);
    rank = shmem_my_pe();
    ranks = shmem_n_pes();
    heap = shmem_calloc(1, sizeof *heap);
    shmem_barrier_all();
}

uint64_t library_sum(uint64_t mine)
{
    uint64_t sum = 0;
    heap->term = mine;
    shmem_barrier_all();
    for (int pe = 0; pe < ranks; pe++)
        sum += shmem_uint64_g(&heap->term, pe);
    shmem_barrier_all();
    return sum;
}

void library_end(void)
{
    shmem_finalize();
}
