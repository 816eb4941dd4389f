/* The wait engine: carries out the policy's steps on the real clock, and keeps the counters. */
#include "engine/waiter.h"

#include "base/clock.h"
#include "base/sleep.h"
#include "engine/job/ledger/account.h"
#include "engine/job/self.h"
#include "engine/policy/remote.h"
#include "engine/spread.h"
#include "engine/supply.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#define SUPPLY_LIFETIME (20 * LL_MS)

struct ll_engine_thread {
    struct ll_policy policy;
    struct ll_rules rules;
    struct ll_preemption preemption;
    int64_t queued; /* ll_time_queued() after the last long yield */
    int64_t supply_expiry;
    int ranks_seen;
    struct ll_spread spread;
};

static LL_THREAD_LOCAL struct ll_engine_thread *this_thread;
static pthread_key_t thread_key;
static pthread_once_t thread_key_once = PTHREAD_ONCE_INIT;
static _Atomic int thread_count;

/* A program that starts a thread for each task would otherwise never learn, and never be in debt.
 */
static struct ll_engine_thread *_Atomic heirloom;

static void free_thread(void *thread)
{
    this_thread = NULL;
    thread_count--;
    free(atomic_exchange(&heirloom, thread));
}

static void count_threads_in_child(void)
{
    thread_count = this_thread != NULL;
}

static void create_thread_key(void)
{
    pthread_key_create(&thread_key, free_thread);
    pthread_atfork(NULL, NULL, count_threads_in_child);
}

static void read_rules(struct ll_engine_thread *thread, int64_t now)
{
    struct ll_rules *rules = &thread->rules;
    rules->mode = (enum ll_mode)ll_setting(LL_SET_WAIT);
    rules->budget = (double)ll_setting(LL_SET_BUDGET) / LL_PPM;
    rules->max_sleep = ll_setting(LL_SET_MAX_SLEEP);
    rules->max_nap = ll_setting(LL_SET_MAX_NAP);
    rules->fixed_sleep = ll_setting(LL_SET_FIXED_SLEEP);
    rules->guard = ll_setting(LL_SET_GUARD);
    /* The first rank to start sees only itself. */
    int ranks = ll_self_job() ? ll_self_job()->ranks : 0;
    if (now < thread->supply_expiry && ranks <= thread->ranks_seen)
        return;
    int saved = errno;
    thread->ranks_seen = ranks;
    ll_supply_judge(ll_supply_read(thread_count, now), rules);
    if (now >= thread->supply_expiry) {
        rules->preempted = ll_preemption_update(&thread->preemption, ll_preemption_count(), now);
        thread->supply_expiry = now + SUPPLY_LIFETIME;
        ll_account_tick(ll_self_job(), now);
    }
    errno = saved;
}

/* NULL if there is no memory, in which case waits spin. */
static struct ll_engine_thread *current_thread(int64_t now)
{
    if (!this_thread) {
        int saved = errno;
        struct ll_engine_thread *thread = atomic_exchange(&heirloom, NULL);
        if (!thread && (thread = calloc(1, sizeof *thread)))
            ll_policy_init(&thread->policy, now);
        errno = saved;
        if (!thread)
            return NULL;
        thread->preemption = (struct ll_preemption){0};
        thread->queued = 0;
        pthread_once(&thread_key_once, create_thread_key);
        pthread_setspecific(thread_key, thread);
        thread_count++;
        this_thread = thread;
    }
    read_rules(this_thread, now);
    return this_thread;
}

/* Also called after each sleep, so that a process that is killed in a long wait still counts. */
static void report_time(struct ll_waiter *waiter, int64_t now)
{
    struct ll_tally *tally = &ll_self()->tally;
    int64_t waited = now - waiter->wait.begun;
    ll_count(&tally->waited, waited - waiter->reported_waited);
    ll_count(&tally->given_back, waiter->given_back - waiter->reported_given_back);
    waiter->reported_waited = waited;
    waiter->reported_given_back = waiter->given_back;
}

static void take_sleep(struct ll_waiter *waiter, struct ll_step step, enum ll_sleep_call call,
                       int64_t now)
{
    if (waiter->deadline)
        step.until = ll_max(now, ll_min(step.until, waiter->deadline));
    int saved = errno;
    bool rung = false;
    ll_spread_leave(&waiter->thread->spread);
    struct ll_job *job = ll_self_job();
    int64_t sleepers = job ? ++job->sleepers : 1;
    if (waiter->armed)
        rung = ll_doorbell_sleep(&waiter->listener, step.until);
    else
        ll_sleep_until(call, step.until);
    errno = saved;
    int64_t woke = ll_now();
    sleepers = job ? ll_max(sleepers, job->sleepers--) : 1;
    int64_t rung_at = rung ? ll_doorbell_rung_at(waiter->listener.bell, now, woke) : 0;
    ll_policy_slept(&waiter->thread->policy, &waiter->wait, step, now, woke, rung_at);
    /* Sleepers that outnumber the cores could not have burnt one each. */
    int64_t cores = ll_max(1, waiter->thread->rules.cores);
    int64_t slept = call == LL_SLEEP_BUSY ? 0 : woke - now;
    int64_t given_back = slept * cores / ll_max(cores, sleepers);
    waiter->given_back += given_back;
    ll_count(&ll_self()->account.slept_beyond, slept - given_back);
    report_time(waiter, woke);
    /* The polls that follow a time-out are also those before the next sleep. */
    waiter->armed &= !rung;
    if (waiter->armed)
        ll_doorbell_arm(&waiter->listener);
    waiter->grace = waiter->polls_to_look - 1;
}

static void take_yield(struct ll_engine_thread *thread, struct ll_wait *wait, int64_t now)
{
    ll_yield();
    int64_t back = ll_now();
    const struct ll_rules *rules = &thread->rules;
    bool stolen = back - now > LL_COSTLY_YIELD && !rules->starved &&
                  ll_pause_was_stolen(&thread->queued, ll_time_queued(), back - now);
    if (!stolen)
        ll_policy_yielded(&thread->policy, rules, wait, now, back);
    if (rules->starved && !rules->throttled && rules->mode == LL_MODE_AUTO && thread_count == 1 &&
        ll_setting(LL_SET_SPREAD))
        ll_spread_yielded(&thread->spread, rules->sharers, now, back);
}

void ll_waiter_note_library(void)
{
    static struct ll_process *_Atomic noted_in; /* A forked child has another entry. */
    if (noted_in != ll_self()) {
        ll_self_uses("lull_wait");
        noted_in = ll_self();
    }
}

static bool begin(struct ll_waiter *waiter, int64_t now)
{
    struct ll_engine_thread *thread = waiter->thread = current_thread(now);
    if (!thread)
        return false;
    ll_policy_begin(&thread->policy, &thread->rules, &waiter->wait, now);
    ll_count(&ll_self()->tally.waits, 1);
    return true;
}

enum ll_action ll_waiter_pause(struct ll_waiter *waiter)
{
    if (waiter->grace > 0) {
        waiter->grace--;
        return LL_SPIN;
    }
    int64_t now = ll_now();
    if (now < waiter->spin_until)
        return LL_SPIN;
    if (waiter->thread && waiter->thread == this_thread)
        read_rules(waiter->thread, now);
    else if (!begin(waiter, now))
        return LL_SPIN;

    struct ll_policy *policy = &waiter->thread->policy;
    const struct ll_rules *rules = &waiter->thread->rules;
    struct ll_step step = ll_policy_next(policy, rules, &waiter->wait, now);
    if (step.action == LL_SPIN) {
        waiter->spin_until = step.until;
    } else if (step.action == LL_YIELD) {
        take_yield(waiter->thread, &waiter->wait, now);
    } else {
        enum ll_sleep_call call = (enum ll_sleep_call)ll_setting(LL_SET_SLEEP_CALL);
        if (!waiter->armed && waiter->listener.bell && call == LL_SLEEP_AUTO &&
            rules->mode != LL_MODE_SLEEP && !rules->fixed_sleep) {
            ll_doorbell_arm(&waiter->listener);
            waiter->armed = true;
            waiter->wait.all_ring = ll_self_world_is_here();
            waiter->grace = waiter->polls_to_look - 1;
            return LL_SPIN;
        }
        if (waiter->may_sleep && !waiter->may_sleep()) {
            ll_yield();
            step.action = LL_YIELD;
        } else {
            take_sleep(waiter, step, call, now);
        }
    }
    waiter->armed &= step.action == LL_SLEEP;
    return step.action;
}

static void report_delay(int64_t delay)
{
    if (!delay)
        return;
    ll_count(&ll_self()->tally.delay, delay);
    ll_raise(&ll_self()->most_delay, delay);
}

void ll_waiter_saw_progress(struct ll_waiter *waiter, int64_t now)
{
    struct ll_engine_thread *thread = waiter->thread;
    if (thread && thread == this_thread)
        report_delay(ll_policy_progress(&thread->policy, &thread->rules, &waiter->wait, now));
}

static void report_guard(const struct ll_wait *wait, int64_t waited, struct ll_guard *guard)
{
    struct ll_guard_tally *tally = &ll_self()->guard;
    if (!guard)
        return;
    ll_count(&tally->trials, guard->trials);
    guard->trials = 0;
    tally->cap = guard->verdict.cap;
    if (wait->capped || wait->cut_to_naps)
        ll_raise(&tally->harm_ppm, (int64_t)(guard->harm * LL_PPM));
    ll_count(&tally->napped, wait->cut_to_naps);
    ll_count(&tally->capped, wait->capped);
    ll_count(&tally->spun, wait->capped ? waited - wait->slept : 0);
}

void ll_waiter_finish(struct ll_waiter *waiter)
{
    if (waiter->thread)
        ll_waiter_finish_at(waiter, ll_now());
}

void ll_waiter_finish_at(struct ll_waiter *waiter, int64_t now)
{
    /* A wait may be ended by a destructor that runs after the engine's. */
    if (waiter->thread != this_thread)
        waiter->thread = NULL;
    if (!waiter->thread)
        return;
    struct ll_outcome outcome = ll_policy_end(&waiter->thread->policy, &waiter->wait, now);
    struct ll_process *process = ll_self();
    report_time(waiter, now);
    report_delay(outcome.delay);
    ll_count(&process->tally.oversleeps, outcome.overslept);
    report_guard(&waiter->wait, outcome.waited, waiter->wait.guard);
    waiter->thread = NULL;
}

void ll_engine_queue_was_full(struct ll_backlog *backlog, int64_t waited)
{
    int64_t now = ll_now();
    const struct ll_engine_thread *thread = current_thread(now);
    int64_t rest = thread ? ll_backlog_full(backlog, &thread->rules, waited, now) : 0;
    if (!rest)
        return;
    int saved = errno;
    enum ll_sleep_call call = (enum ll_sleep_call)ll_setting(LL_SET_SLEEP_CALL);
    ll_sleep_until(call, now + rest);
    errno = saved;
    int64_t slept = ll_now() - now;
    ll_count(&ll_self()->tally.waited, slept);
    ll_count(&ll_self()->tally.given_back, call == LL_SLEEP_BUSY ? 0 : slept);
}

void ll_pause_before_finalize(void)
{
    bool crowded = ll_engine_crowded() || (this_thread && this_thread->rules.preempted);
    int saved = errno;
    ll_sleep_until(LL_SLEEP_AUTO,
                   ll_now() + (crowded ? LL_CROWDED_TIME_TO_CATCH_UP : LL_TIME_TO_CATCH_UP));
    errno = saved;
}

bool ll_engine_crowded(void)
{
    int64_t now = ll_now();
    const struct ll_engine_thread *thread = current_thread(now);
    return thread && ll_policy_crowded(&thread->policy, &thread->rules, now);
}

int ll_engine_yielders(void)
{
    const struct ll_engine_thread *thread = this_thread;
    bool help = thread && thread->rules.mode == LL_MODE_AUTO && !thread->rules.throttled &&
                !thread->rules.fixed_sleep && ll_now() >= thread->policy.yields_costly_until;
    return help ? thread->rules.sharers : 0;
}

void ll_engine_offer_core(void)
{
    int64_t now = ll_now();
    struct ll_wait none = {0};
    if (!this_thread || now < this_thread->policy.yields_costly_until)
        return;
    take_yield(this_thread, &none, now);
}
