/* The floor on one host: the processor's own atomics on shared memory. */
#include "cmd/bench/atomics/loop.h"

#include "lib/remote/direct.h"

#include <stdatomic.h>

static int post(struct loop *loop, const struct step *steps, int count)
{
    const struct atomics_case *test = loop->test;
    char *region = ll_direct_place(loop->remote->backend, loop->target, 0);
    enum atomics_kind kind = test->op->kind;
    int op = kind == KIND_COMPARE_SWAP ? LL_COMPARE_SWAP : (int)test->op->op, width = test->width;
    for (int i = 0; i < count; i++) {
        if (kind == KIND_UPDATE)
            ll_processor_atomic(op, width, region + steps[i].offset, steps[i].value, 0);
        else if (kind == KIND_PUT)
            memmove(region, loop->buffer, test->bytes);
        else if (kind == KIND_GET)
            memmove(loop->buffer, region, test->bytes);
        else
            loop->olds[i] =
                ll_processor_atomic(op, width, region + steps[i].offset, steps[i].value, 0);
    }
    return 0;
}

static int wait(struct loop *loop)
{
    (void)loop;
    atomic_thread_fence(memory_order_seq_cst);
    return 0;
}

const struct loop_ops plain_local_loop = {.post = post, .wait = wait};
