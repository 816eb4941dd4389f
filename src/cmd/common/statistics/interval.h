/* Confidence intervals for the centre of a sample. `risk` is the chance of a miss, both tails
 * together. With too few values to reach it, the interval is infinite. */
#ifndef LULL_CMD_COMMON_STATISTICS_INTERVAL_H
#define LULL_CMD_COMMON_STATISTICS_INTERVAL_H

struct ll_interval {
    double centre, low, high;
};

/* Student's interval for the mean, for a count that was fixed beforehand. */
struct ll_interval ll_t_interval(const double *values, int count, double risk);

/* A confidence sequence for the mean of normal values: it holds at all counts at once. */
struct ll_interval ll_t_sequence(const double *values, int count, double risk);

/* The Hodges-Lehmann estimate and Wilcoxon's signed-rank interval, for a count that was fixed
 * beforehand. It needs symmetry alone, which pairs in random order have when the sides are alike.
 */
struct ll_interval ll_rank_interval(const double *values, int count, double risk);

#endif
