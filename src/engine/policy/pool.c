/* How long the idle threads of a pool spin: see pool.h. */
#include "engine/policy/pool.h"

/* From a call until a sleeping thread works; the caller also wakes each one in turn. */
#define WAKE_UP (30 * LL_US)
#define WAKE_UP_OF_EACH (2 * LL_US)
/* A shorter spin would save less than the wake-up costs. It is the first bin's upper edge. */
#define SHORTEST_SPIN (32 * LL_US)
/* A longer spin than the budget needs is free speed if it adds no more than this much CPU time. */
#define SPARE_SPINNING 0.1
/* Gaps are forgotten over this long, so that a new phase spends no more than its share of it. */
#define MEMORY (250 * LL_MS)

/* A look takes 25 us from cold caches. A suspicion is checked after a few time slices. */
#define LOOK_PERIOD (25 * LL_MS)
#define SUSPICIOUS_PERIOD (8 * LL_MS)
/* Reading each thread's times takes as long again, and may take one part in so many of the time. */
enum { PERIOD_IN_READINGS = 600, CROWDED_PERIOD_IN_READINGS = 200 };
/* A thread that shares its core loses it this often in a period. Kernel workers take it less. */
enum { SUSPICIOUS_PREEMPTIONS = 2 };

/* An idle core takes this long to start a thread, and a kernel worker to give one back. */
#define USUAL_QUEUING (15 * LL_US)
/* One busy neighbour takes half of a core. Daemons take a few hundredths. */
#define CROWDED_SHARE 0.15
/* Threads that yield already give way to each other, so sleep would save little of their queuing,
 * and no more when the line is longer than their own CPU time.
 */
#define SAVED_OF_YIELDERS 0.2
/* Sleeping can end the evidence for it. Each time that it comes straight back, it is believed for
 * four times as long. */
#define SHORTEST_HOLD (8 * LL_MS)
#define LONGEST_HOLD (2 * LL_S)
#define RELAPSE (100 * LL_MS)
/* A neighbour that sleeps too often leaves a trace of queuing. When that ends, it has gone. */
#define TRACE_SHARE 0.05
#define QUIET_SHARE 0.02
enum { TELLING_TRACES = 2 };

/* A process that uses this much of its quota has none to spin away. */
#define QUOTA_IN_USE 0.5
/* Ten of the kernel's usual periods, since a group that is near its quota is not stopped in each.
 */
#define THROTTLING_MEMORY (1 * LL_S)

/* Timing one call in 16 costs each of them 2 ns. */
enum { LONGEST_STRIDE = 16 };

static int64_t upper_edge(int bin)
{
    return (SHORTEST_SPIN + bin % 2 * SHORTEST_SPIN / 2) << bin / 2;
}

int ll_pool_bin(int64_t gap)
{
    int bin = 0;
    while (bin < LL_POOL_BINS - 1 && gap > upper_edge(bin))
        bin++;
    return bin;
}

int ll_pool_stride(int calls, int64_t span)
{
    if (span > SHORTEST_SPIN)
        return 1;
    return (int)ll_clamp(span < SHORTEST_SPIN / 2 ? 2 * calls : calls, 1, LONGEST_STRIDE);
}

void ll_pool_add_thread(struct ll_pool_evidence *evidence, struct ll_thread_times before,
                        struct ll_thread_times now)
{
    int64_t queued = now.queued - before.queued;
    evidence->wanted = ll_max(evidence->wanted, now.ran - before.ran + queued);
    evidence->queued += ll_max(0, queued - (now.slices - before.slices) * USUAL_QUEUING);
}

static int64_t wake_up_of(int threads)
{
    return WAKE_UP + WAKE_UP_OF_EACH * (threads - 1);
}

static void learn_gaps(struct ll_pool_policy *policy, const struct ll_pool_evidence *evidence,
                       int64_t elapsed)
{
    double kept = (double)MEMORY / (double)(MEMORY + elapsed);
    for (int bin = 0; bin < LL_POOL_BINS; bin++) {
        policy->count[bin] = policy->count[bin] * kept + (double)evidence->count[bin];
        policy->time[bin] = policy->time[bin] * kept + (double)evidence->time[bin];
    }
    policy->queued = policy->queued * kept + (double)evidence->queued;
}

/* What would have come of spinning through the gaps up to a bin's upper edge. */
struct outcome {
    double sleeps, awake;
};

static struct outcome outcome_of(const struct ll_pool_policy *policy, int last_spun)
{
    struct outcome outcome = {0};
    for (int bin = 0; bin < LL_POOL_BINS; bin++) {
        outcome.sleeps += bin > last_spun ? policy->count[bin] : 0;
        outcome.awake += bin > last_spun ? policy->count[bin] * (double)upper_edge(last_spun)
                                         : policy->time[bin];
    }
    return outcome;
}

static int64_t spin_for_gaps(const struct ll_pool_policy *policy, double budget, int threads)
{
    if (budget <= 0)
        return LL_FOREVER;
    /* A gap of this length pays for its own wake-up. */
    double affordable = (double)wake_up_of(threads) / budget;
    double span = outcome_of(policy, LL_POOL_BINS - 1).awake;
    int bin = 0;
    while (outcome_of(policy, bin).sleeps * affordable > span)
        bin++;
    /* A gap in which a teammate stood in line is no lack of work. A thread that slept through it
     * would give up its core, and be woken on the teammate's. */
    double most_awake = outcome_of(policy, bin).awake * (1 + SPARE_SPINNING) + policy->queued;
    while (bin < LL_POOL_BINS - 1 && outcome_of(policy, bin + 1).awake <= most_awake)
        bin++;
    return ll_min(upper_edge(bin), (int64_t)affordable);
}

static bool is_outnumbered(const struct ll_pool_evidence *evidence)
{
    return evidence->rivals && evidence->threads + evidence->rivals > evidence->cores;
}

/* So that its wake-ups would use more CPU time than it does now. */
static bool meets_often(const struct ll_pool_evidence *evidence)
{
    return evidence->meetings * wake_up_of(evidence->threads) > evidence->ran;
}

static void begin_crowding(struct ll_pool_policy *policy, int64_t now)
{
    bool relapse = policy->hold && now - policy->changed_at < RELAPSE;
    policy->hold = relapse ? ll_min(4 * policy->hold, LONGEST_HOLD) : SHORTEST_HOLD;
    policy->traces = relapse ? policy->traces : 0;
    policy->crowded = true;
    policy->changed_at = policy->in_line_at = now;
}

static void follow_crowding(struct ll_pool_policy *policy, const struct ll_pool_evidence *evidence,
                            bool sleep_pays, int64_t now)
{
    bool just_begun = policy->suspected;
    policy->suspected = false;
    if (sleep_pays) {
        if (now - policy->changed_at > policy->hold)
            policy->hold = ll_max(SHORTEST_HOLD, policy->hold / 2);
        policy->in_line_at = now;
        return;
    }
    double share = (double)evidence->queued / (double)ll_max(1, evidence->wanted);
    policy->traces += !just_begun && share > TRACE_SHARE;
    int64_t hold = policy->hold;
    if (is_outnumbered(evidence) && !meets_often(evidence)) {
        hold = LONGEST_HOLD; /* The count of threads bears the crowding out. */
    } else if (policy->traces >= TELLING_TRACES && share < QUIET_SHARE) {
        hold = 0;
        policy->traces = 0;
    }
    if (now - policy->in_line_at >= hold) {
        policy->crowded = false;
        policy->suspected = true; /* Spinning may bring it back, and stop all work meanwhile. */
        policy->changed_at = now;
    }
}

/* A reading after a pause only raises a suspicion, as a daemon may have taken a time slice. One
 * that begins the crowding is checked as soon, as a new thread often starts on its creator's core.
 */
static void judge_times(struct ll_pool_policy *policy, const struct ll_pool_evidence *evidence,
                        int64_t now)
{
    policy->in_line = (double)evidence->queued > CROWDED_SHARE * (double)evidence->wanted;
    /* Sleep saves no more than the time in line, and costs a wake-up at every meeting. */
    double saved = evidence->yields
                       ? SAVED_OF_YIELDERS * (double)ll_min(evidence->queued, policy->ran)
                       : (double)evidence->queued;
    bool sleep_pays =
        policy->in_line && saved > (double)(policy->meetings * wake_up_of(evidence->threads));
    policy->meetings = policy->ran = 0;
    if (!policy->crowded) {
        if (sleep_pays && policy->suspected)
            begin_crowding(policy, now);
        policy->suspected = policy->crowded || !policy->suspected;
    } else {
        follow_crowding(policy, evidence, sleep_pays, now);
    }
    bool recent = policy->hold && now - policy->changed_at < RELAPSE;
    int64_t parts = policy->crowded || recent ? CROWDED_PERIOD_IN_READINGS : PERIOD_IN_READINGS;
    policy->next_reading = now + evidence->cost * parts;
}

static bool is_throttled(struct ll_pool_policy *policy, const struct ll_pool_evidence *evidence,
                         int64_t now)
{
    if (evidence->quota <= 0)
        return false;
    if (evidence->stopped)
        policy->throttled_until = now + THROTTLING_MEMORY;
    double allowed = evidence->quota * (double)(now - policy->looked_at);
    bool could_run_out = evidence->quota < (double)ll_min(evidence->threads, evidence->cores);
    return now < policy->throttled_until ||
           (could_run_out && (double)evidence->ran >= QUOTA_IN_USE * allowed);
}

bool ll_pool_wants_times(const struct ll_pool_policy *policy, int64_t preemptions, int64_t now)
{
    if (!policy->looked_at || policy->suspected)
        return true;
    return (policy->crowded || policy->in_line || preemptions >= SUSPICIOUS_PREEMPTIONS) &&
           now >= policy->next_reading;
}

bool ll_pool_may_pace(const struct ll_rules *rules)
{
    return rules->max_sleep && (rules->mode == LL_MODE_AUTO || rules->mode == LL_MODE_SLEEP ||
                                rules->mode == LL_MODE_BLOCK);
}

struct ll_pool_pace ll_pool_decide(struct ll_pool_policy *policy, const struct ll_rules *rules,
                                   const struct ll_pool_evidence *evidence, int64_t stock,
                                   int64_t now)
{
    if (!policy->looked_at)
        policy->looked_at = now;
    learn_gaps(policy, evidence, now - policy->looked_at);
    policy->meetings += evidence->meetings;
    policy->ran += evidence->ran;
    if (evidence->cost)
        judge_times(policy, evidence, now);
    bool crowded = policy->crowded;
    bool throttled = is_throttled(policy, evidence, now);
    policy->looked_at = now;

    int64_t spin = spin_for_gaps(policy, rules->budget, evidence->threads);
    if (is_outnumbered(evidence))
        spin = ll_min(spin, SHORTEST_SPIN);
    if (throttled)
        spin = ll_min(spin, meets_often(evidence) ? SHORTEST_SPIN : 0);
    if (crowded)
        spin = 0;
    if (rules->mode == LL_MODE_SLEEP || rules->mode == LL_MODE_BLOCK)
        spin = 0;
    if (!ll_pool_may_pace(rules))
        spin = stock;
    int64_t period = policy->suspected ? SUSPICIOUS_PERIOD : LOOK_PERIOD;
    return (struct ll_pool_pace){.spin = ll_min(spin, stock),
                                 .short_of_cores = policy->in_line || crowded || throttled,
                                 .next_look = now + period};
}
