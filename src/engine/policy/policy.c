/* The wait policy, first half: choosing the next step. learn.c has the second. */
#include "engine/policy/policy.h"

#include "base/clock.h"

/* A shorter sleep costs more processor time than it saves. */
#define SHORTEST_SLEEP (30 * LL_US)
/* Among other naps the core stays warm, and one costs about 6 us. */
#define SHORTEST_STEADY_NAP (15 * LL_US)
/* Being awake this long before the end absorbs jitter and warms the polling path. */
#define APPROACH_MARGIN (12 * LL_US)
/* A look that splits off less than this costs more than it can save. */
#define FIRST_LOOK_IN (100 * LL_US)
/* Bounds the loss from a wrong prediction, and how late a change of settings is seen. */
#define LONGEST_SLEEP (50 * LL_MS)
/* A sleeping rank does not serve the one-sided requests of ranks that cannot ring it. */
#define LONGEST_PEER_SLEEP (10 * LL_MS)
/* Most answers from a peer that has a core come within the first, and its stalls end within the
 * second. */
#define PEER_SPIN (20 * LL_US)
#define PEER_YIELD (1 * LL_MS)
/* A shorter sleep would take the core back before another rank had done anything with it. */
#define CROWDED_SLEEP (250 * LL_US)
/* So that a rank in deep debt still sleeps after 100 ms, at the default budget. */
#define MOST_RISK_FROM_DEBT (500 * LL_US)
/* Steady naps delay a wait by half their length. Naps of this many budgets' share of the mean wait
 * leave a quarter of the budget spare. */
#define STEADY_NAP_BUDGETS 1.5
/* The driver may hold a lock at its turn, so even a wait that can afford it is not slept far over.
 */
#define LONGEST_UNHURRIED_SLEEP (1 * LL_MS)
/* Spinning this long without asking the policy keeps its cost out of the polls. */
#define SPIN_SLICE (10 * LL_US)
/* The debt in which a predicted sleep is still taken, besides a quarter of its length. */
#define OVERDRAFT (2 * LL_MS)

enum {
    /* Enough for each step of a collective among hundreds of ranks. */
    YIELDS_BEFORE_SLEEP = 32,
    /* A sleep may be this part of the wait so far. It delays by half that on average: 3%, 6% and
     * 12%. The first two are paid from savings, or where spinning would cost more; the last is
     * for sleeps that a ring ends, or that delay nothing. */
    GENTLE = 16,
    BOLD = 8,
    BOLDEST = 4,
    /* A peer may itself be waking another that it depends on, and then has to answer. */
    WAKINGS_TO_OUTLAST = 3,
    /* Another sample this many gaps behind shows that the lengths are spread, not of two kinds. */
    GAPS_TO_LOOK_BACK = 4,
    /* Spinning for the end is worthwhile if one in this many of the lengths left ends now. */
    ODDS_TO_SPIN = 3,
};

static struct ll_step spin_until(int64_t until)
{
    return (struct ll_step){.action = LL_SPIN, .until = until};
}

static struct ll_step sleep_until(enum ll_purpose purpose, int64_t until)
{
    return (struct ll_step){LL_SLEEP, purpose, until};
}

static const struct ll_step yield = {.action = LL_YIELD};

static int64_t share(double fraction, int64_t time)
{
    return (int64_t)(fraction * (double)time);
}

/* A spinner then loses more to the scheduler than a sleeper does by waking late. */
static bool short_of_cores(const struct ll_rules *rules)
{
    return rules->starved || rules->preempted;
}

/* A sleep that is the budget's share of the time so far delays by half that share on average.
 * Unspent budget buys longer ones. The result allows for waking late. */
static int64_t affordable_sleep(const struct ll_policy *policy, const struct ll_rules *rules,
                                int64_t age, int64_t boldest)
{
    int64_t length = ll_max(share(rules->budget, age), ll_min(boldest, policy->credit / 2));
    return length - ll_lateness_usual(&policy->lateness, length);
}

static struct ll_step back_off(const struct ll_policy *policy, const struct ll_rules *rules,
                               int64_t age, int64_t boldest, int64_t now)
{
    int64_t length = affordable_sleep(policy, rules, age, boldest);
    if (short_of_cores(rules))
        length = ll_max(length, age / GENTLE);
    if (length < SHORTEST_SLEEP)
        return spin_until(now + SPIN_SLICE);
    return sleep_until(LL_BACK_OFF, now + ll_min(length, LONGEST_SLEEP));
}

/* Looking in at 1/16 and 1/4 of the way bounds the loss when the work is far shorter than ever.
 * The look at 15/16 tells that case from a near miss, which the budget is charged less for. */
static struct ll_step sleep_towards(struct ll_wait *wait, int64_t wake, int64_t now)
{
    int64_t way = wake - wait->started, stop = wake;
    const int64_t looks[] = {way - way / 16, way / 4, way / 16};
    for (size_t i = 0; i < LL_COUNT(looks); i++)
        if (wait->started + looks[i] >= now + FIRST_LOOK_IN && way - looks[i] >= FIRST_LOOK_IN)
            stop = wait->started + looks[i];
    if (stop - now > LONGEST_SLEEP)
        stop = now + ll_min(LONGEST_SLEEP, (stop - now) / 2);
    return sleep_until(stop == wake ? LL_APPROACH : LL_LOOK_IN, stop);
}

/* When to ask to be woken, so as to be awake at `aim`. Short sleeps end more punctually, so a nap
 * may still fit where a long sleep's margin leaves no room. */
static int64_t alarm_for(const struct ll_lateness *lateness, int64_t aim, int64_t now)
{
    int64_t latest = aim - ll_lateness_high(lateness, 0);
    return ll_min(latest, ll_max(now + LL_WARM_NAP, aim - ll_lateness_high(lateness, aim - now)));
}

/* Where there is no one moment to be awake for, naps of one length cost the least CPU time for a
 * given mean delay. */
static struct ll_step nap_steadily(const struct ll_policy *policy, const struct ll_rules *rules,
                                   const struct ll_wait *wait, int64_t expected, int64_t now)
{
    int64_t period = share(rules->budget * STEADY_NAP_BUDGETS, expected),
            waited = now - wait->begun;
    /* The first nap must not dwarf a wait that began late. */
    int64_t length = ll_min(period - ll_lateness_usual(&policy->lateness, period),
                            ll_max(SHORTEST_SLEEP, waited));
    if (short_of_cores(rules))
        length = ll_max(length, waited / GENTLE);
    if (length < SHORTEST_STEADY_NAP)
        return spin_until(now + SPIN_SLICE);
    return sleep_until(LL_STEADY, now + ll_min(length, LONGEST_SLEEP));
}

static struct ll_step await_scattered(const struct ll_policy *policy, const struct ll_rules *rules,
                                      struct ll_wait *wait, int64_t now)
{
    const struct ll_scatter *scatter = &wait->scatter;
    int64_t age = now - wait->started;
    wait->target = wait->started + (age < scatter->earliest ? scatter->earliest : scatter->longest);
    int64_t period = share(rules->budget * STEADY_NAP_BUDGETS, scatter->mean);
    if (scatter->earliest - age > period + FIRST_LOOK_IN)
        return sleep_until(LL_LOOK_IN, sleep_towards(wait, wait->target, now).until);
    return nap_steadily(policy, rules, wait, scatter->mean, now);
}

static struct ll_step predict(const struct ll_policy *policy, const struct ll_rules *rules,
                              struct ll_wait *wait, int64_t now)
{
    /* When the host is the bottleneck, the work ends soon after the wait begins, whenever that is.
     * Its lengths then tell of the host's pace, and would predict sleeps that are not there. */
    if (now - wait->begun < LL_TOO_SHORT_TO_SLEEP && ll_record_is_mostly_brief(wait->record))
        return spin_until(wait->begun + LL_TOO_SHORT_TO_SLEEP);
    if (!wait->surveyed)
        wait->scatter = ll_record_scatter(wait->record, rules->budget, 2 * APPROACH_MARGIN);
    wait->surveyed = true;
    /* Host work since the submission must not make a brief wait look long. */
    int64_t age = now - wait->started, waited = now - wait->begun;
    if (age < wait->scatter.longest)
        return await_scattered(policy, rules, wait, now);

    int64_t window = share(rules->budget, age) + 2 * APPROACH_MARGIN;
    int64_t reach = window + ll_lateness_high(&policy->lateness, window);
    struct ll_outlook outlook = ll_record_outlook(wait->record, age - window, age + reach);
    if (!outlook.ahead) {
        /* Longer than ever before: probably not by much, so start again with short sleeps. */
        int64_t overdue = wait->target ? now - wait->target : age;
        return back_off(policy, rules, waited, ll_min(overdue / 2, waited / GENTLE), now);
    }
    wait->target = wait->started + outlook.next;

    /* A gap between two samples is weaker evidence than the time before all of them. */
    int64_t gap = outlook.next - age;
    wait->in_gap =
        ll_record_outlook(wait->record, age - window - GAPS_TO_LOOK_BACK * gap, age).near > 0;
    int64_t overdraft = outlook.behind ? 0 : OVERDRAFT + outlook.next / BOLDEST;
    int64_t aim =
        wait->target - ll_record_uncertainty(wait->record, outlook.next) - APPROACH_MARGIN;
    int64_t wake = alarm_for(&policy->lateness, aim, now);
    if (wake - now >= SHORTEST_SLEEP && (policy->credit > -overdraft || short_of_cores(rules)))
        return sleep_towards(wait, wake, now);
    if (outlook.near * ODDS_TO_SPIN >= outlook.ahead)
        return spin_until(now + SPIN_SLICE);
    return nap_steadily(policy, rules, wait, outlook.next, now);
}

/* Where every peer rings, a time-out only makes up for a ring that was missed. */
static int64_t longest_peer_sleep(const struct ll_wait *wait, int64_t quiet)
{
    return ll_clamp(wait->all_ring ? quiet / GENTLE : 0, LONGEST_PEER_SLEEP, LONGEST_SLEEP);
}

/* How long a crowded rank yields before it sleeps. One that wakes late holds up its peers, and if
 * they then sleep too the delay never dies out. So it must outlast this host's waking. */
static int64_t crowded_patience(const struct ll_policy *policy)
{
    int64_t waking = ll_lateness_high(&policy->lateness, CROWDED_SLEEP);
    return ll_clamp(ll_max(policy->patience, WAKINGS_TO_OUTLAST * waking), LL_BRIEF_PEER_WAIT,
                    LL_MOST_PATIENCE);
}

/* A busy hypervisor gives an idle core away, and some sleeps then end milliseconds late though the
 * usual one does not. A thread in debt sleeps only once the wait would pay for one of those. */
static bool may_risk_waking_late(const struct ll_policy *policy, const struct ll_rules *rules,
                                 int64_t quiet, int64_t length)
{
    const struct ll_lateness *lateness = &policy->lateness;
    /* The guard may yet cut the sleep down to a nap. */
    int64_t risk = ll_max(ll_lateness_high(lateness, length), ll_lateness_high(lateness, 0));
    /* Those figures fade while the thread stays awake, but the debt is evidence too. */
    risk = ll_max(risk, ll_min(-policy->credit, MOST_RISK_FROM_DEBT));
    return policy->credit >= 0 || share(rules->budget, quiet) >= risk;
}

static struct ll_step wait_for_peer(const struct ll_policy *policy, const struct ll_rules *rules,
                                    const struct ll_wait *wait, int64_t now)
{
    int64_t quiet = now - wait->quiet_since;
    int64_t longest = longest_peer_sleep(wait, quiet);
    bool yields_help = now >= policy->yields_costly_until;
    if (ll_policy_crowded(policy, rules, now)) {
        int64_t patience = rules->throttled || !yields_help ? PEER_SPIN : crowded_patience(policy);
        /* Among many ranks one yield outlasts any patience, and a collective takes several. */
        if (quiet < patience || (patience > PEER_SPIN && wait->yields < YIELDS_BEFORE_SLEEP &&
                                 quiet < LL_COSTLY_YIELD * rules->sharers))
            return yields_help ? yield : spin_until(now);
        /* Each time-out takes the core from a rank at work, so there are few while rings serve. */
        int64_t length = wait->all_ring && !policy->rings_doubted ? quiet : quiet / BOLDEST;
        return sleep_until(LL_BACK_OFF, now + ll_clamp(length, CROWDED_SLEEP, longest));
    }
    if (quiet < PEER_SPIN)
        return spin_until(wait->quiet_since + PEER_SPIN);
    int64_t length = affordable_sleep(policy, rules, quiet, quiet / BOLD);
    if (quiet >= PEER_YIELD && length >= SHORTEST_SLEEP &&
        may_risk_waking_late(policy, rules, quiet, length))
        return sleep_until(LL_BACK_OFF, now + ll_min(length, longest));
    /* Polls stop during a yield, so those that find nobody else to run are spaced out. */
    if (!policy->taken_yields && now < wait->yielded_at + PEER_SPIN)
        return spin_until(wait->yielded_at + PEER_SPIN);
    return yields_help ? yield : spin_until(now + SPIN_SLICE);
}

static struct ll_step choose(const struct ll_policy *policy, const struct ll_rules *rules,
                             struct ll_wait *wait, int64_t now)
{
    int64_t quiet = now - wait->quiet_since, age = now - wait->begun;
    if (rules->mode == LL_MODE_SPIN || rules->mode == LL_MODE_OFF)
        return spin_until(now + SPIN_SLICE);
    if (rules->mode == LL_MODE_YIELD)
        return yield;
    if (rules->fixed_sleep)
        return wait->slept >= rules->fixed_sleep
                   ? spin_until(now + SPIN_SLICE)
                   : sleep_until(LL_BACK_OFF, now + rules->fixed_sleep - wait->slept);
    if (rules->mode == LL_MODE_SLEEP)
        return sleep_until(LL_BACK_OFF, now + ll_clamp(quiet / GENTLE, SHORTEST_SLEEP, LL_MS));
    if (rules->mode == LL_MODE_BLOCK)
        return sleep_until(LL_BACK_OFF,
                           now + ll_clamp(quiet / BOLDEST, CROWDED_SLEEP, LONGEST_PEER_SLEEP));
    if (wait->on_peer)
        return wait_for_peer(policy, rules, wait, now);
    if (wait->unhurried)
        return sleep_until(
            LL_STEADY, now + ll_clamp(quiet / BOLDEST, SHORTEST_SLEEP, LONGEST_UNHURRIED_SLEEP));
    if (wait->record)
        return predict(policy, rules, wait, now);
    return back_off(policy, rules, age, age / GENTLE, now);
}

struct ll_step ll_policy_next(struct ll_policy *policy, const struct ll_rules *rules,
                              struct ll_wait *wait, int64_t now)
{
    wait->nap.open = false;
    struct ll_step step = choose(policy, rules, wait, now);
    if (step.action != LL_SLEEP)
        return step;

    struct ll_limits limits = ll_policy_guard(policy, rules, wait, now);
    int64_t nap = ll_min(rules->max_nap, wait->naps_only ? LL_WARM_NAP : limits.nap);
    int64_t left = ll_min(ll_min(rules->max_sleep, limits.cap) - wait->slept, nap);
    if (step.until - now <= left)
        return step;
    if (wait->guard && !wait->guard->searching) {
        wait->capped |= step.until - now > wait->guard->verdict.cap - wait->slept;
        wait->cut_to_naps |= step.until - now > wait->guard->verdict.nap;
    }
    if (left >= SHORTEST_SLEEP)
        return sleep_until(step.purpose == LL_APPROACH ? LL_LOOK_IN : step.purpose, now + left);
    return wait->on_peer && ll_policy_crowded(policy, rules, now) ? yield
                                                                  : spin_until(now + SPIN_SLICE);
}
