/* The public face of the wait engine and of its settings. */
#include <lull/wait.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/sized.h"
#include "engine/config.h"
#include "engine/job/self.h"
#include "engine/waiter.h"

#include <errno.h>

int64_t lull_now(void)
{
    return ll_now();
}

int lull_set(const char *name, const char *value)
{
    if (!name || !value)
        return ll_fail(EINVAL, "lull_set needs a name and a value");
    return ll_settings_assign(&ll_self()->settings, name, value);
}

int lull_check_settings(void)
{
    struct ll_config scratch;
    int status = ll_config_load(&scratch, ll_program_self(), NULL);
    return status ? status : ll_config_check_spelling();
}

static int read_work(const struct lull_work *given, struct lull_work *work)
{
    *work = (struct lull_work){0};
    int status = given ? ll_sized_read(work, sizeof *work, given, "lull_work") : 0;
    if (status)
        return status;
    if (work->started_ns < 0 || work->expected_ns < 0 || work->timeout_ns < 0)
        return ll_fail(EINVAL, "the times in lull_work cannot be negative");
    return 0;
}

int lull_wait(lull_done_fn done, void *context, const struct lull_work *given)
{
    struct lull_work work;
    int status = done ? read_work(given, &work) : ll_fail(EINVAL, "lull_wait needs a callback");
    if (status)
        return status;
    ll_waiter_note_library();
    int64_t expected = ll_min(work.expected_ns, LL_FOREVER);
    struct ll_waiter waiter = {
        .wait = {.key = work.key || !expected ? work.key : ll_hash(0, (uint64_t)expected),
                 .started = work.started_ns,
                 .expected = expected,
                 .amount = work.amount},
        .deadline = work.timeout_ns ? ll_now() + ll_min(work.timeout_ns, LL_FOREVER) : 0,
    };
    while (!(status = done(context))) {
        if (waiter.deadline && ll_now() >= waiter.deadline) {
            status = ll_fail(ETIMEDOUT, "the work was not done after %s",
                             ll_time_label(work.timeout_ns).text);
            break;
        }
        ll_waiter_pause(&waiter);
    }
    if (status < 0)
        ll_wait_forget(&waiter.wait);
    ll_waiter_finish(&waiter);
    return status < 0 ? status : 0;
}

int lull_wait_stats(struct lull_wait_stats *stats)
{
    const struct ll_process *process = ll_self();
    struct lull_wait_stats all = {
        .guard_trials = process->guard.trials,
        .guard_cap_ns = process->guard.cap == LL_FOREVER ? -1 : process->guard.cap,
        .waits = process->tally.waits,
        .waited_ns = process->tally.waited,
        .given_back_ns = process->tally.given_back,
        .delay_ns = process->tally.delay,
        .oversleeps = process->tally.oversleeps,
    };
    return ll_sized_write(stats, &all, sizeof all, "lull_wait_stats");
}
