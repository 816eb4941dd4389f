/* Telling a program's own idle polling loop from one that polls between pieces of work.
 *
 * Sleeping in the second kind would be ruinous, and its polls can be just as closely spaced. So a
 * loop counts as idle only while two things hold: next to no time passes between its polls, and
 * its registers and stack keep coming back to the same state, which a loop that is getting
 * anywhere cannot do. */
#ifndef LULL_HOOK_IDLE_LOOP_H
#define LULL_HOOK_IDLE_LOOP_H

#include "core/clock.h"
#include "hook/call.h"
#include "wait/engine.h"

/* How one API's polls are judged. */
struct hook_loop_style {
    int window;                     /* polls in each verdict */
    int stack_words;                /* how far above the call the program's variables may lie */
    int64_t native_gap, python_gap; /* the most time between polls, on average */
    void (*describe)(struct ll_waiter *waiter);
};

/* The figures for polls that are about other processes: MPI's and OpenSHMEM's. */
#define HOOK_PEER_LOOP .window = 16, .stack_words = 48, .native_gap = 50, .python_gap = 600

/* The widest gap of an idle loop, as measured with a clock that takes `clock` to read. */
static inline int64_t hook_loop_allowed_gap(const struct hook_loop_style *style, bool python,
                                            int64_t clock, int64_t poll)
{
    /* A gap includes the hook's own way out and in, which takes longer on a slower processor. The
     * clock's cost tells how much slower, up to a limit, as it may be a system call's. */
    enum { QUICK_CLOCK = 20, SLOW_CLOCK = 50, WIDEST_BESIDE_SLOW_POLLS = 250 };
    int64_t pace = ll_clamp(clock, QUICK_CLOCK, SLOW_CLOCK);
    int64_t usual = python ? style->python_gap : style->native_gap * pace / QUICK_CLOCK;
    /* A poll that enters the kernel leaves the branch predictor cold, which widens any gap. */
    int64_t widest = WIDEST_BESIDE_SLOW_POLLS * pace / QUICK_CLOCK;
    return clock + ll_max(usual, ll_min((poll - clock) * 3 / 4, widest));
}

/* One for each thread and API; starts as zeros. */
struct hook_loop {
    uint64_t misses;
    bool timing, waiting, repeats;
    int strikes, polls, pause;
    uint64_t mark;
    int64_t entered_at, left_at;
    int64_t gaps, quickest_poll; /* in this window */
    struct ll_waiter waiter;
};

void hook_loop_time_gap(struct hook_loop *loop);
void hook_loop_finish(struct hook_loop *loop);

static inline void hook_loop_before_poll(struct hook_loop *loop)
{
    if (loop->timing)
        hook_loop_time_gap(loop);
}

/* Time that Lull itself spent since the poll is no work of the program's. */
static inline void hook_loop_excuse_gap(struct hook_loop *loop)
{
    if (loop->timing)
        loop->left_at = ll_now();
}

/* After a poll that found nothing. May sleep. */
void hook_loop_missed(struct hook_loop *loop, const struct hook_loop_style *style,
                      const struct hook_site *site);

/* After hook_loop_missed(): whether the next HOOK_POLLS_SKIPPED polls may go unseen. Most runs of
 * misses end soon, or turn out to be work again. */
enum { HOOK_POLLS_SKIPPED = 1024 };
static inline bool hook_loop_may_skip(struct hook_loop *loop)
{
    bool unwatched = !loop->polls && !loop->timing && (loop->misses == 1 || loop->pause);
    loop->pause = 0;
    return unwatched;
}

/* After a poll that found something, and before any call that gives the runtime work. */
static inline void hook_loop_break(struct hook_loop *loop)
{
    if (loop->misses)
        hook_loop_finish(loop);
}

#endif
