/* Telling an idle polling loop from a working one: see idle_loop.h. */
#include "hook/idle_loop.h"

#include "core/clock.h"
#include "core/hash.h"

#include <errno.h>
#include <pthread.h>

enum {
    STRIKES_TO_LEAVE = 4, /* an interrupt, or the cold cache after a sleep, spoils a window */
    WINDOWS_UNWATCHED = 7,
};
#define LONG_AGO (1 * LL_MS)

/* Zero on a stack that the thread library does not know, such as a fiber's. */
static size_t readable_words(const word *from)
{
    static LL_THREAD_LOCAL word low, high;
    if (!high) {
        int saved = errno;
        pthread_attr_t attributes;
        void *start = NULL;
        size_t size = 1;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &start, &size);
            pthread_attr_destroy(&attributes);
        }
        low = (word)start;
        high = low + size;
        errno = saved;
    }
    return (word)from >= low && (word)from < high ? (high - (word)from) / sizeof(word) : 0;
}

__attribute__((no_sanitize("address"))) static uint64_t state_of(const struct hook_site *site,
                                                                 int stack_words)
{
    int64_t count = ll_min(stack_words, (int64_t)readable_words(site->stack));
    uint64_t sum = 0, sum_of_sums = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += site->stack[i];
        sum_of_sums += sum;
    }
    return ll_hash(ll_hash(ll_hash(site->registers, (word)site->caller), sum), sum_of_sums);
}

/* What one measurement of a gap adds to it. Some hosts read the clock by a system call. */
static int64_t clock_cost(void)
{
    enum { READS = 16 };
    int64_t least = LL_FOREVER;
    for (int round = 0; round < 4; round++) {
        int64_t start = ll_now();
        for (int i = 1; i < READS; i++)
            ll_now();
        least = ll_min(least, (ll_now() - start) / READS);
    }
    return least;
}

static int64_t allowed_gap(const struct hook_loop_style *style, int64_t poll)
{
    static _Atomic int64_t clock = -1;
    static _Atomic bool python;
    if (clock < 0) {
        python = hook_find_global("Py_IsInitialized");
        clock = clock_cost();
    }
    return hook_loop_allowed_gap(style, python, clock, poll);
}

void hook_loop_time_gap(struct hook_loop *loop)
{
    loop->entered_at = ll_now();
    loop->gaps += loop->entered_at - loop->left_at;
}

static void stop_watching(struct hook_loop *loop)
{
    ll_waiter_drop(&loop->waiter);
    loop->waiting = loop->timing = false;
    loop->strikes = loop->polls = 0;
}

void hook_loop_finish(struct hook_loop *loop)
{
    if (loop->waiting && ll_now() - loop->left_at < LONG_AGO)
        ll_waiter_finish(&loop->waiter);
    stop_watching(loop);
    loop->misses = 0;
    loop->pause = 0;
}

static void close_window(struct hook_loop *loop, const struct hook_loop_style *style)
{
    bool timed = loop->timing;
    bool idle = loop->repeats && timed &&
                loop->gaps <= allowed_gap(style, loop->quickest_poll) * style->window;
    loop->polls = 0;
    loop->gaps = 0;
    if (idle && hook_mode() != LL_MODE_OFF && ll_setting(LL_SET_POLL_LOOPS)) {
        if (!loop->waiting)
            style->describe(&loop->waiter);
        loop->waiting = true;
        loop->strikes = 0;
        ll_waiter_pause(&loop->waiter);
    } else if (loop->repeats && !timed) {
        loop->timing = true;
    } else if (!loop->waiting || ++loop->strikes >= STRIKES_TO_LEAVE) {
        stop_watching(loop);
        loop->pause = WINDOWS_UNWATCHED * style->window;
    }
}

void hook_loop_missed(struct hook_loop *loop, const struct hook_loop_style *style,
                      const struct hook_site *site)
{
    if (++loop->misses <= (uint64_t)style->window)
        return;
    if (loop->pause) {
        loop->pause--;
        return;
    }
    if (!loop->polls++) {
        loop->mark = state_of(site, style->stack_words);
        loop->repeats = false;
        loop->quickest_poll = LL_FOREVER;
    } else if (!loop->repeats) {
        loop->repeats = state_of(site, style->stack_words) == loop->mark;
    }
    if (loop->polls == style->window)
        close_window(loop, style);
    if (loop->timing) {
        loop->left_at = ll_now();
        loop->quickest_poll = ll_min(loop->quickest_poll, loop->left_at - loop->entered_at);
    }
}
