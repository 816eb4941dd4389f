/* The wait policy, second half: learning from what happened, and keeping the budget's account. */
#include "engine/policy/policy.h"

#include "base/clock.h"

#include <string.h>

/* Only half of the budget is spent on purpose: a core that has slept also has cold caches. */
#define SPENDABLE 0.5
/* Budget can be saved up for this long, and a new thread starts with a part of that. */
#define SAVINGS_PERIOD (2 * LL_S)
#define HEAD_START (400 * LL_MS)
/* One stall must not stop all sleeping for more than 10 s, at the default budget. */
#define DEEPEST_DEBT (25 * LL_MS)
/* A yield that finds nothing else to run returns sooner than this. */
#define EMPTY_YIELD (8 * LL_US)
/* Two time slices, after which another thread that wanted the core would have shown again. */
#define CROWD_MEMORY (5 * LL_MS)
/* Trying yields again costs three time slices, a tenth of this. */
#define COSTLY_YIELD_MEMORY (100 * LL_MS)
/* A wait this long has room for the shortest sleep and a usual waking. */
#define WORTH_A_SLEEP (200 * LL_US)
/* A recorded length includes the poll that saw the end, which takes up to this long. */
#define SEEING_THE_END (25 * LL_US)
/* What one long sleep adds to a cycle on a usual virtual machine, by ending late and cold. */
#define COLD_START (40 * LL_US)
/* The most host work that earns patience between two waits, and the most that is kept. */
#define LONGEST_EARNING_GAP (1 * LL_MS)
#define MOST_PATIENCE_SAVED (2 * LL_MOST_PATIENCE)

enum {
    /* So many ranks that yield in turn take no longer than LL_COSTLY_YIELD. */
    RANKS_IN_A_SLICE = 4,
    /* Sleeping instead of yielding has each rank's ring in a collective wake every other. With more
     * such wakings to a core than this, they cost more than the slices that yields lose. */
    MOST_WAKINGS = 512,
    /* A lost time slice scores this and any other yield -1, so three close together convict. Slices
     * that are further apart than some times their length start the count again. */
    COSTLY_SCORE = 4,
    COSTLY_VERDICT = 3 * COSTLY_SCORE,
    DAEMON_SPACING = 4,
    /* A yield that another thread took scores this and an empty one -1. The third makes a crowd,
     * which is forgotten after 64 empty ones at most. */
    TAKEN_SCORE = 8,
    CROWD_VERDICT = 2 * TAKEN_SCORE,
    /* A missed ring delays a wait by up to its own length, so at most one in this many is. */
    RINGS_TO_RESTORE_TRUST = 32,
    HIGHEST_TAKEN_SCORE = 64,
};

void ll_policy_init(struct ll_policy *policy, int64_t now)
{
    memset(policy, 0, sizeof *policy);
    ll_lateness_init(&policy->lateness);
    policy->credit_time = now - HEAD_START;
}

static void earn_credit(struct ll_policy *policy, double budget, int64_t now)
{
    double rate = budget * SPENDABLE;
    int64_t earned = (int64_t)(rate * (double)(now - policy->credit_time));
    policy->credit = ll_min(policy->credit + earned, (int64_t)(rate * SAVINGS_PERIOD));
    policy->credit_time = now;
}

static int64_t expected_length(const struct ll_wait *wait, int64_t now)
{
    int64_t end = wait->scatter.mean ? wait->started + wait->scatter.mean : wait->target;
    return ll_max(end, now) - wait->begun;
}

/* Whether a single cold start would spend the whole budget of a wait that is going as predicted. */
static bool too_short_to_go_cold(const struct ll_rules *rules, const struct ll_wait *wait,
                                 int64_t now)
{
    return wait->target && rules->budget * (double)expected_length(wait, now) < COLD_START;
}

struct ll_limits ll_policy_guard(struct ll_policy *policy, const struct ll_rules *rules,
                                 struct ll_wait *wait, int64_t now)
{
    /* Spinning for a trial would take the core from someone who needs it. */
    bool applies = rules->guard && rules->mode == LL_MODE_AUTO && !rules->fixed_sleep &&
                   !wait->unhurried && !rules->preempted && !ll_policy_crowded(policy, rules, now);
    if (applies && policy->cycle_guard)
        ll_guard_observe(
            policy->cycle_guard,
            (struct ll_cycle){policy->cycle_waited,
                              ll_min(wait->begun, policy->work_end) - policy->cycle_end},
            rules->budget, now);
    policy->cycle_guard = NULL;
    wait->is_cycle = applies;

    /* Without a prediction, the best guess is that it lasts as long as the one before. */
    int64_t length = ll_max(expected_length(wait, now), wait->target ? 0 : policy->cycle_waited);
    wait->guard = ll_guards_find(&policy->guards, length);
    if (!applies && wait->guard)
        ll_guard_abandon(wait->guard);
    if (!applies)
        wait->guard = NULL;
    struct ll_limits limits = ll_guard_limits(wait->guard);
    if (applies && too_short_to_go_cold(rules, wait, now))
        limits.nap = LL_WARM_NAP;
    return limits;
}

void ll_policy_begin(struct ll_policy *policy, const struct ll_rules *rules, struct ll_wait *wait,
                     int64_t now)
{
    wait->begun = wait->quiet_since = now;
    if (wait->started <= 0 || wait->started > now)
        wait->started = now;
    if (wait->key) {
        wait->record = ll_history_find(&policy->history, wait->key);
        if (wait->amount)
            ll_record_scale(wait->record, wait->amount);
        if (!wait->record->count && wait->expected)
            ll_record_add(wait->record, wait->expected);
    }
    if (wait->key && wait->family) {
        struct ll_record *own = wait->record;
        struct ll_record *family = ll_history_find(&policy->history, wait->family);
        wait->record = own->count ? own : family;
        wait->relative = own->count ? family : own;
    }
    earn_credit(policy, rules->budget, now);
}

void ll_policy_slept(struct ll_policy *policy, struct ll_wait *wait, struct ll_step step,
                     int64_t from, int64_t to, int64_t rung_at)
{
    bool late = to - step.until > ll_lateness_usual(&policy->lateness, step.until - from);
    if (rung_at) {
        wait->quiet_since = to;
        wait->yields = 0;
    }
    /* A ring came before the alarm, so it shows only that waking took at least this long. */
    if (!rung_at || to - step.until > ll_lateness_high(&policy->lateness, step.until - from))
        ll_lateness_add(&policy->lateness, step.until - from, to - step.until);
    wait->slept += to - from;
    wait->nap = (struct ll_nap){true, late, step.purpose, from, to, rung_at};
}

/* A process that never yields back keeps the core for its whole time slice, whereas a sleeper that
 * is rung takes it at once. Slices that are far apart are some daemon's, and no reason to sleep. */
static void judge_cost_of_yield(struct ll_policy *policy, const struct ll_rules *rules,
                                int64_t from, int64_t to)
{
    /* A yield also lasts until every rank on the core has had its turn. */
    if (to - from <= LL_COSTLY_YIELD * ll_max(1, rules->sharers / RANKS_IN_A_SLICE) ||
        (int64_t)rules->cores * rules->sharers * rules->sharers > MOST_WAKINGS) {
        policy->costly_yields -= policy->costly_yields > 0;
        return;
    }
    int64_t since = from - ll_max(policy->costly_yield_end, policy->yields_costly_until);
    policy->costly_yields = since > DAEMON_SPACING * (to - from)
                                ? COSTLY_SCORE
                                : (int)ll_min(policy->costly_yields + COSTLY_SCORE, COSTLY_VERDICT);
    policy->costly_yield_end = to;
    if (policy->costly_yields == COSTLY_VERDICT)
        policy->crowded_until = policy->yields_costly_until = to + COSTLY_YIELD_MEMORY;
}

void ll_policy_yielded(struct ll_policy *policy, const struct ll_rules *rules, struct ll_wait *wait,
                       int64_t from, int64_t to)
{
    wait->yields++;
    wait->yielded_at = to;
    /* One slow yield may be an interrupt; a crowd shows in many. */
    bool taken = to - from >= EMPTY_YIELD;
    policy->taken_yields =
        (int)ll_clamp(policy->taken_yields + (taken ? TAKEN_SCORE : -1), 0, HIGHEST_TAKEN_SCORE);
    if (!taken) {
        if (!policy->taken_yields)
            policy->crowded_until = 0;
        return;
    }
    if (policy->taken_yields > CROWD_VERDICT)
        policy->crowded_until = to + CROWD_MEMORY;
    judge_cost_of_yield(policy, rules, from, to);
}

static void learn_length(const struct ll_wait *wait, int64_t end)
{
    bool lasted = (wait->nap.open ? wait->nap.from : end) - wait->begun > LL_TOO_SHORT_TO_SLEEP;
    struct ll_record *const records[] = {wait->record, wait->relative};
    for (int i = 0; i < 2 && records[i]; i++) {
        ll_record_add(records[i], end - wait->started);
        records[i]->long_waits = records[i]->long_waits << 1 | lasted;
    }
}

/* The work ended during a sleep, so its length and the delay can only be estimated. Estimates of
 * the length err on the short side: the next wait then wakes in time to measure it exactly. */
static void account_for_nap(struct ll_policy *policy, struct ll_wait *wait,
                            struct ll_outcome *outcome)
{
    const struct ll_nap *nap = &wait->nap;
    int64_t length = nap->to - nap->from, end = nap->from;
    outcome->delay = length / 2;
    outcome->overslept = nap->purpose == LL_LOOK_IN || nap->purpose == LL_APPROACH;
    if (nap->rung_at) {
        int64_t usual = ll_min(length, ll_lateness_usual(&policy->lateness, length));
        outcome->delay = ll_max(usual, nap->to - nap->rung_at);
    } else if (nap->purpose == LL_APPROACH &&
               nap->to >= wait->target - (nap->late ? SEEING_THE_END : 0)) {
        /* The host woke late, which says nothing about the work. */
        int64_t doubt = ll_record_uncertainty(wait->record, nap->to - wait->started);
        outcome->delay =
            ll_max(wait->in_gap ? length / 2 : ll_min(doubt, length / 2), nap->to - wait->target);
        return;
    } else if (nap->purpose == LL_APPROACH) {
        ll_record_miss(wait->record);
        int64_t error = ll_record_uncertainty(wait->record, nap->to - wait->started);
        outcome->delay = wait->in_gap ? length / 2 : ll_min(error, length / 2);
        end = nap->to - outcome->delay;
    }
    learn_length(wait, end);
}

/* When something has come after a sleep. */
static void judge_rings(struct ll_policy *policy, const struct ll_wait *wait)
{
    if (wait->nap.rung_at)
        policy->rings_doubted -= policy->rings_doubted > 0;
    else if (wait->on_peer && wait->nap.to)
        policy->rings_doubted = RINGS_TO_RESTORE_TRUST;
}

/* A rank that serves others' one-sided requests delays each of them, within one long wait. */
int64_t ll_policy_progress(struct ll_policy *policy, const struct ll_rules *rules,
                           struct ll_wait *wait, int64_t now)
{
    wait->quiet_since = now;
    wait->yields = 0;
    if (!wait->nap.open)
        return 0;
    judge_rings(policy, wait);
    struct ll_outcome outcome = {0};
    account_for_nap(policy, wait, &outcome);
    wait->nap = (struct ll_nap){0};
    earn_credit(policy, rules->budget, now);
    policy->credit = ll_max(policy->credit - outcome.delay, -DEEPEST_DEBT);
    return outcome.delay;
}

/* Among brief waits a longer one is most likely a peer's stall. A sleep would then save little, and
 * leave the core idle just before it is needed. So brief waits earn yielding time, at most half
 * the time between waits, and long ones spend it. */
static void account_for_patience(struct ll_policy *policy, const struct ll_wait *wait, int64_t now)
{
    int64_t waited = now - wait->begun;
    int64_t earned = ll_min(wait->begun - policy->peer_wait_end, LONGEST_EARNING_GAP) / 2;
    policy->patience += waited < LL_BRIEF_PEER_WAIT ? earned : -waited;
    policy->patience = ll_clamp(policy->patience, 0, MOST_PATIENCE_SAVED);
    policy->peer_wait_end = now;
}

struct ll_outcome ll_policy_end(struct ll_policy *policy, struct ll_wait *wait, int64_t now)
{
    struct ll_outcome outcome = {.waited = now - wait->begun};
    judge_rings(policy, wait);
    if (wait->nap.open) {
        account_for_nap(policy, wait, &outcome);
    } else if (wait->nap.rung_at) {
        /* The ring began an exchange, such as a large message's, that ended the wait. */
        outcome.delay = wait->nap.to - wait->nap.rung_at;
    } else if (wait->record) {
        learn_length(wait, now);
        ll_record_hit(wait->record);
    }
    if (wait->unhurried)
        outcome.delay = 0;
    /* Steady naps keep the caches warm, so they have the whole budget. */
    double price = wait->nap.open && wait->nap.purpose == LL_STEADY ? SPENDABLE : 1;
    policy->credit =
        ll_max(policy->credit - (int64_t)(price * (double)outcome.delay), -DEEPEST_DEBT);
    if (outcome.waited >= WORTH_A_SLEEP && !wait->slept)
        ll_lateness_fade(&policy->lateness);
    if (wait->on_peer)
        account_for_patience(policy, wait, now);
    if (wait->is_cycle) {
        policy->cycle_guard = ll_guards_assign(&policy->guards, wait->guard, outcome.waited);
        policy->cycle_waited = outcome.waited;
        policy->cycle_end = now;
        policy->work_end = LL_FOREVER;
    } else if (outcome.waited >= WORTH_A_SLEEP) { /* A wait that spun is no host work. */
        policy->work_end = ll_min(policy->work_end, wait->begun);
    }
    return outcome;
}
