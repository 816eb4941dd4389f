/* Following a run of the program's own polls that find nothing: see idle_loop.h. */
#include "hook/waiting/idle_loop.h"

#include "base/clock.h"
#include "hook/waiting/idle_proof.h"

enum { MISSES_BEFORE_LOOK = 16, MISSES_BETWEEN_LOOKS = 256 };
/* A loop that spends longer between its polls is plainly at work, or sleeps by itself. */
#define WIDEST_SPIN (20 * LL_US)

static void count_spinning(struct hook_loop *loop)
{
    int64_t now = ll_now(), polls = (int64_t)(loop->misses - loop->looked_after);
    if (loop->looked_at && now - loop->looked_at < polls * WIDEST_SPIN)
        ll_count(&ll_self()->polled, now - loop->looked_at);
    loop->looked_at = now;
    loop->looked_after = loop->misses;
}

bool hook_loop_missed(struct hook_loop *loop, const struct hook_call *call, const word *args,
                      int flag_at, word result, const struct hook_site *site)
{
    loop->misses++;
    int64_t setting = hook_mode() == LL_MODE_OFF ? LL_LOOPS_OFF : ll_setting(LL_SET_POLL_LOOPS);
    if (loop->idle)
        return loop->idle = setting == LL_LOOPS_ALWAYS ||
                            (setting == LL_LOOPS_PROVED && loop->proved_at == site->caller);
    uint64_t due = loop->looked_at ? loop->looked_after + MISSES_BETWEEN_LOOKS : MISSES_BEFORE_LOOK;
    if (setting == LL_LOOPS_OFF || loop->misses < due)
        return false;
    count_spinning(loop);
    const struct hook_miss miss = {call->wrapper,
                                   site->caller,
                                   site->stack,
                                   (int)result,
                                   flag_at < 0 ? NULL : (const void *)args[flag_at],
                                   flag_at};
    loop->proved_at = hook_loop_is_idle(&miss) ? site->caller : NULL;
    return loop->idle = loop->proved_at || setting == LL_LOOPS_ALWAYS;
}
