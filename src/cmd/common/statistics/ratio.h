/* How two sets of paired measurements compare, when the answer is looked at after every pair. */
#ifndef LULL_CMD_COMMON_STATISTICS_RATIO_H
#define LULL_CMD_COMMON_STATISTICS_RATIO_H

#include <stdbool.h>

enum { LL_MOST_PAIRS = 1000 };

/* Ratios within this share of 1 count as no difference. */
#define LL_SAME_MARGIN 0.02

/* Above 1 is slower. Without enough pairs the interval runs from 0 to infinity. */
struct ll_ratio {
    double value, low, high;
};

enum ll_verdict { LL_INCONCLUSIVE, LL_SAME, LL_FASTER, LL_SLOWER };

struct ll_stopping_rule {
    int fewest, most; /* pairs; fixed before the first one */
    double risk;      /* that the interval misses the true ratio at any look */
    double limit;     /* if not 0, the question is which side of this ratio the truth is on */
};

/* `logs` holds the logarithm of each pair's ratio. */
struct ll_ratio ll_ratio_of(const double *logs, int count, const struct ll_stopping_rule *rule);

/* Whether to stop after `count` pairs that gave `ratio`. */
bool ll_ratio_settled(struct ll_ratio ratio, int count, const struct ll_stopping_rule *rule);

enum ll_verdict ll_verdict_of(struct ll_ratio ratio);
const char *ll_verdict_name(enum ll_verdict verdict);

#endif
