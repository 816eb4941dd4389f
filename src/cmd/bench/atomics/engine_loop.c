/* The loops that go through Lull's public API. */
#include "cmd/bench/atomics/loop.h"

#include <lull/claim.h>

/* Needs the parameters of a post in scope. */
#define FOR_EACH_STEP(call)                 \
    for (int i = 0, status; i < count; i++) \
        if ((status = call))                \
            return status;                  \
    return 0

#define DEFINE_POST(bits)                                                                         \
    static int post##bits(struct loop *loop, const struct step *steps, int count)                 \
    {                                                                                             \
        struct lull_remote *remote = loop->remote;                                                \
        enum lull_op op = loop->test->op->op;                                                     \
        int to = loop->target;                                                                    \
        uint##bits##_t *olds = (void *)loop->olds;                                                \
        if (loop->test->op->kind == KIND_UPDATE) {                                                \
            FOR_EACH_STEP(                                                                        \
                lull_remote_update##bits(remote, op, to, steps[i].offset, steps[i].value));       \
        }                                                                                         \
        if (loop->test->op->kind == KIND_FETCH) {                                                 \
            FOR_EACH_STEP((count == 1 ? lull_remote_fetch##bits : lull_remote_start_fetch##bits)( \
                remote, op, to, steps[i].offset, steps[i].value, &olds[i]));                      \
        }                                                                                         \
        FOR_EACH_STEP(                                                                            \
            (count == 1 ? lull_remote_compare_swap##bits : lull_remote_start_compare_swap##bits)( \
                remote, to, steps[i].offset, 0, steps[i].value, &olds[i]));                       \
    }

DEFINE_POST(32)
DEFINE_POST(64)

static int post(struct loop *loop, const struct step *steps, int count)
{
    const struct atomics_case *test = loop->test;
    if (test->op->kind == KIND_PUT) {
        FOR_EACH_STEP((count == 1 ? lull_remote_put : lull_remote_start_put)(
            loop->remote, loop->target, 0, loop->buffer, test->bytes));
    }
    if (test->op->kind == KIND_GET) {
        FOR_EACH_STEP((count == 1 ? lull_remote_get : lull_remote_start_get)(
            loop->remote, loop->target, 0, loop->buffer, test->bytes));
    }
    return (test->width == 4 ? post32 : post64)(loop, steps, count);
}

static int wait(struct loop *loop)
{
    enum atomics_kind kind = loop->test->op->kind;
    bool blocked = kind == KIND_CLAIM || (kind != KIND_UPDATE && loop->test->window == 1);
    return blocked ? 0 : lull_remote_quiet(loop->remote);
}

const struct loop_ops engine_loop = {.post = post, .wait = wait};

static int start_claims(struct loop *loop)
{
    struct lull_claim_options options = {
        .size = sizeof options, .count = INT64_MAX, .home = loop->target, .max_piece = 1};
    struct lull_claimer *claimer;
    int status = lull_claimer_create(loop->remote, &options, &claimer);
    loop->state = claimer;
    return status;
}

static int post_claims(struct loop *loop, const struct step *steps, int count)
{
    (void)steps;
    int status = 0;
    for (int i = 0; status >= 0 && i < count; i++)
        status = lull_claim(loop->state, &(struct lull_piece){0});
    return status < 0 ? status : 0;
}

static void stop_claims(struct loop *loop)
{
    lull_claimer_destroy(loop->state);
}

const struct loop_ops claim_loop = {
    .start = start_claims, .post = post_claims, .wait = wait, .stop = stop_claims};
