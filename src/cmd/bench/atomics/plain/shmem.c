/* A plain loop on OpenSHMEM: post, then quiet. */
#include "cmd/bench/atomics/loop.h"

#include "lib/remote/shmem/symmetric.h"

/* A window of fetches uses the nonblocking calls, where the library has them. */
#define DEFINE_POST(bits, type, prefix)                                                     \
    static void post##bits(struct loop *loop, const struct step *steps, int count)          \
    {                                                                                       \
        const struct ll_shmem *shmem = (struct ll_shmem *)loop->remote->backend;            \
        const struct atomics_op *op = loop->test->op;                                       \
        char *region = shmem->transport.region;                                             \
        bool starts = count > 1 && shmem->start##bits[op->op];                              \
        int target = loop->target;                                                          \
        for (int i = 0; op->kind == KIND_UPDATE && i < count; i++)                          \
            shmem->update##bits[op->op]((type *)(region + steps[i].offset), steps[i].value, \
                                        target);                                            \
        for (int i = 0; op->kind != KIND_UPDATE && i < count; i++) {                        \
            type *word = (type *)(region + steps[i].offset), *old = (type *)&loop->olds[i]; \
            if (op->kind == KIND_FETCH && starts)                                           \
                shmem->start##bits[op->op](old, word, steps[i].value, target);              \
            else if (op->kind == KIND_FETCH)                                                \
                *old = shmem->fetch##bits[op->op](word, steps[i].value, target);            \
            else if (starts)                                                                \
                shmem->call.prefix##compare_swap_nbi(old, word, 0, steps[i].value, target); \
            else                                                                            \
                *old = shmem->call.prefix##compare_swap(word, 0, steps[i].value, target);   \
        }                                                                                   \
    }

DEFINE_POST(32, unsigned, shmem_uint_atomic_)
DEFINE_POST(64, unsigned long, shmem_ulong_atomic_)

static int post(struct loop *loop, const struct step *steps, int count)
{
    const struct ll_shmem_functions *call = &((struct ll_shmem *)loop->remote->backend)->call;
    const struct atomics_case *test = loop->test;
    char *region = loop->remote->backend->region;
    if (!atomics_is_copy(test)) {
        (test->width == 4 ? post32 : post64)(loop, steps, count);
        return 0;
    }
    for (int i = 0; i < count; i++) {
        if (test->op->kind == KIND_PUT)
            call->shmem_putmem_nbi(region, loop->buffer, test->bytes, loop->target);
        else
            (count == 1 ? call->shmem_getmem : call->shmem_getmem_nbi)(loop->buffer, region,
                                                                       test->bytes, loop->target);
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

static const char *cannot_run(const struct lull_remote *remote, const struct atomics_case *test)
{
    const struct ll_shmem *shmem = (struct ll_shmem *)remote->backend;
    if (test->op->kind == KIND_COMPARE_SWAP && test->width == 4 &&
        !shmem->call.shmem_uint_atomic_compare_swap)
        return "Open MPI 4.1's own 32-bit compare-and-swap overruns the stack";
    if (test->op->kind == KIND_FETCH && !shmem->fetch64[test->op->op])
        return "Open MPI 4.1's own fetching and, or and xor give wrong results";
    return NULL;
}

const struct loop_ops plain_shmem_loop = {.post = post, .wait = wait, .cannot_run = cannot_run};
