/* How two sets of paired measurements compare, when the answer is looked at after every pair.
 *
 * The risk is divided beforehand among four kinds of interval. All of them then hold together,
 * so any look may take the narrowest, and stopping when it pleases costs nothing more. */
#include "cmd/common/statistics/ratio.h"

#include "cmd/common/statistics/interval.h"

#include <math.h>

#define SHARE_OF_SEQUENCE 0.4    /* at every look: ends the clear cases early */
#define SHARE_OF_EARLY_RANKS 0.2 /* at a few looks: not thrown by a stray run */
#define SHARE_OF_LAST_T 0.2      /* at the last look, where a fixed size is sharper */
#define SHARE_OF_LAST_RANKS 0.2

/* Fewer pairs than this have too few orders to reach a small risk by ranks. */
enum { FIRST_RANK_LOOK = 10 };

/* A few quiet pairs say little about a program that is slow now and then. */
enum { FEWEST_TO_CLEAR = 15 };

static double risk_for_ranks(int count, const struct ll_stopping_rule *rule)
{
    if (count < FIRST_RANK_LOOK)
        return 0;
    if (count == rule->most)
        return rule->risk * SHARE_OF_LAST_RANKS;
    int looks = 0;
    bool now = false;
    for (int look = FIRST_RANK_LOOK; look < rule->most; look += look / 2) {
        looks++;
        now |= look == count;
    }
    return now ? rule->risk * SHARE_OF_EARLY_RANKS / looks : 0;
}

static struct ll_interval narrower(struct ll_interval a, struct ll_interval b)
{
    return b.high - b.low < a.high - a.low ? b : a;
}

struct ll_ratio ll_ratio_of(const double *logs, int count, const struct ll_stopping_rule *rule)
{
    struct ll_interval best = ll_t_sequence(logs, count, rule->risk * SHARE_OF_SEQUENCE);
    double share = count < FIRST_RANK_LOOK ? 1 - SHARE_OF_SEQUENCE : SHARE_OF_LAST_T;
    if (count == rule->most)
        best = narrower(best, ll_t_interval(logs, count, rule->risk * share));
    double risk = risk_for_ranks(count, rule);
    if (risk > 0) {
        /* Ranks overlook rare slow runs, which cost real time: keep the mean inside. */
        struct ll_interval ranks = ll_rank_interval(logs, count, risk);
        ranks.low = fmin(ranks.low, best.centre);
        ranks.high = fmax(ranks.high, best.centre);
        best = narrower(best, ranks);
    }
    return (struct ll_ratio){exp(best.centre), exp(best.low), exp(best.high)};
}

bool ll_ratio_settled(struct ll_ratio ratio, int count, const struct ll_stopping_rule *rule)
{
    if (count >= rule->most)
        return true;
    if (count < rule->fewest)
        return false;
    if (rule->limit > 0)
        return ratio.low > rule->limit || ll_verdict_of(ratio) == LL_FASTER ||
               (ratio.high < rule->limit && count >= FEWEST_TO_CLEAR);
    if (ll_verdict_of(ratio) == LL_SAME)
        return count >= FEWEST_TO_CLEAR;
    /* A difference that looks smaller than the margin may yet turn out to be `same`. */
    return ll_verdict_of(ratio) != LL_INCONCLUSIVE && fabs(ratio.value - 1) > LL_SAME_MARGIN;
}

enum ll_verdict ll_verdict_of(struct ll_ratio ratio)
{
    if (ratio.low >= 1 - LL_SAME_MARGIN && ratio.high <= 1 + LL_SAME_MARGIN)
        return LL_SAME;
    return ratio.low > 1 ? LL_SLOWER : ratio.high < 1 ? LL_FASTER : LL_INCONCLUSIVE;
}

const char *ll_verdict_name(enum ll_verdict verdict)
{
    static const char *const names[] = {[LL_INCONCLUSIVE] = "inconclusive",
                                        [LL_SAME] = "same",
                                        [LL_FASTER] = "faster",
                                        [LL_SLOWER] = "slower"};
    return names[verdict];
}
