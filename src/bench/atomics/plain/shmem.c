/* A plain loop on OpenSHMEM: post, then quiet. */
#include "bench/atomics/loop.h"

#include "remote/shmem/symmetric.h"

#define DEFINE_POST(bits, type, prefix)                                                      \
    static void post##bits(struct loop *loop, const struct step *steps, int count)           \
    {                                                                                        \
        const struct ll_shmem *shmem = (struct ll_shmem *)loop->remote->backend;             \
        const struct atomics_op *op = loop->test->op;                                        \
        char *region = shmem->transport.region;                                              \
        void (*update)(type *, type, int) = shmem->update##bits[op->op];                     \
        type (*fetch)(type *, type, int) =                                                   \
            op->op == LULL_ADD ? shmem->call.prefix##_fetch_add : shmem->call.prefix##_swap; \
        for (int i = 0; op->kind == KIND_UPDATE && i < count; i++)                           \
            update((type *)(region + steps[i].offset), steps[i].value, loop->target);        \
        for (int i = 0; op->kind == KIND_FETCH && i < count; i++)                            \
            loop->olds[i] =                                                                  \
                fetch((type *)(region + steps[i].offset), steps[i].value, loop->target);     \
    }

DEFINE_POST(32, unsigned, shmem_uint_atomic)
DEFINE_POST(64, unsigned long, shmem_ulong_atomic)

static int post(struct loop *loop, const struct step *steps, int count)
{
    const struct ll_shmem_functions *call = &((struct ll_shmem *)loop->remote->backend)->call;
    const struct atomics_case *test = loop->test;
    enum atomics_kind kind = test->op->kind;
    char *region = loop->remote->backend->region;
    if (kind == KIND_UPDATE || kind == KIND_FETCH) {
        (test->width == 4 ? post32 : post64)(loop, steps, count);
        return 0;
    }
    for (int i = 0; i < count; i++) {
        if (kind == KIND_PUT)
            call->shmem_putmem_nbi(region, loop->buffer, test->bytes, loop->target);
        else if (kind == KIND_GET)
            (count == 1 ? call->shmem_getmem : call->shmem_getmem_nbi)(loop->buffer, region,
                                                                       test->bytes, loop->target);
        else
            loop->olds[i] = call->shmem_ulong_atomic_compare_swap(
                (void *)(region + steps[i].offset), 0, steps[i].value, loop->target);
    }
    return 0;
}

static int wait(struct loop *loop)
{
    enum atomics_kind kind = loop->test->op->kind;
    if (kind == KIND_UPDATE || kind == KIND_PUT || loop->test->window > 1)
        ((struct ll_shmem *)loop->remote->backend)->call.shmem_quiet();
    return 0;
}

static const char *cannot_run(const struct atomics_case *test)
{
    if (test->op->kind == KIND_COMPARE_SWAP && test->width == 4)
        return "Open MPI 4.1's own 32-bit compare-and-swap overruns the stack";
    if (test->op->kind == KIND_FETCH && test->op->op != LULL_ADD && test->op->op != LULL_SWAP)
        return "Open MPI 4.1's own fetching and, or and xor give wrong results";
    return NULL;
}

const struct loop_ops plain_shmem_loop = {.post = post, .wait = wait, .cannot_run = cannot_run};
