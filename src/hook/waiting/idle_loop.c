/* Following a run of the program's own polls that find nothing: see idle_loop.h. */
#include "hook/waiting/idle_loop.h"

#include "base/clock.h"
#include "hook/waiting/idle_proof.h"

bool hook_loop_missed(struct hook_loop *loop, const struct hook_call *call, const word *args,
                      int flag_at, word result, const struct hook_site *site)
{
    loop->run.misses++;
    int64_t setting = hook_mode() == LL_MODE_OFF ? LL_LOOPS_OFF : ll_setting(LL_SET_POLL_LOOPS);
    if (loop->run.idle)
        return loop->run.idle = ll_own_loop_may_sleep(setting, loop->proved_at == site->caller);
    if (setting == LL_LOOPS_OFF || !ll_own_loop_look_is_due(&loop->run))
        return false;
    ll_count(&ll_self()->polled, ll_own_loop_look(&loop->run, ll_now()));
    const struct hook_miss miss = {call->wrapper,
                                   site->caller,
                                   site->stack,
                                   (int)result,
                                   flag_at < 0 ? NULL : (const void *)args[flag_at],
                                   flag_at};
    loop->proved_at = hook_loop_is_idle(&miss) ? site->caller : NULL;
    return loop->run.idle = ll_own_loop_may_sleep(setting, loop->proved_at);
}
