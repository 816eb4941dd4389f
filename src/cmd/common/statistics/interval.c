/* Confidence intervals for the centre of a sample. */
#include "cmd/common/statistics/interval.h"

#include "cmd/common/statistics/stats.h"

#include <math.h>
#include <stdlib.h>

/* Past this the normal curve stands in for the ranks' distribution; its tails are the wider. */
enum { MOST_EXACT_RANKS = 60, BISECTIONS = 60 };

static double mean_of(const double *values, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / count : 0;
}

static struct ll_interval unbounded(const double *values, int count)
{
    return (struct ll_interval){mean_of(values, count), -INFINITY, INFINITY};
}

/* The mean, give or take `factor` times the root mean square of the deviations from it. */
static struct ll_interval around_mean(const double *values, int count, double factor)
{
    double mean = mean_of(values, count), squares = 0;
    for (int i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    double radius = factor * sqrt(squares / count);
    return (struct ll_interval){mean, mean - radius, mean + radius};
}

/* The chance that |t| / sqrt(freedom) stays under tan(angle): a finite series in the cosine. */
static double t_within(double angle, int freedom)
{
    double cosine = cos(angle), term = freedom % 2 ? cosine : 1, sum = 0;
    for (int power = freedom % 2; power <= freedom - 2; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

struct ll_interval ll_t_interval(const double *values, int count, double risk)
{
    if (count < 2)
        return unbounded(values, count);
    double low = 0, high = M_PI_2;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(t_within(middle, count - 1) < 1 - risk ? &low : &high) = middle;
    }
    return around_mean(values, count, tan(high));
}

/* With S and V the sum and the sum of squares of n deviations from the true mean,
 *     (n + 1)^(-1/2) * (1 - S^2 / ((n + 1) V))^(-n/2)
 * is the likelihood ratio of the t statistic, mixed over a standard normal effect size. It is a
 * martingale, so it ever passes 1 / risk with a chance of at most `risk`. Solve for the mean. */
struct ll_interval ll_t_sequence(const double *values, int count, double risk)
{
    if (count < 2)
        return unbounded(values, count);
    double n = count, share = (n + 1) / n * (1 - pow(risk * risk / (n + 1), 1 / n));
    return share < 1 ? around_mean(values, count, sqrt(share / (1 - share)))
                     : unbounded(values, count);
}

/* The largest sum of positive ranks that is still too small to be chance; -1 if none is. */
static int critical_rank_sum(int count, double risk)
{
    int sums = count * (count + 1) / 2, critical = -1;
    if (count > MOST_EXACT_RANKS) {
        double scale = sqrt(sums * (2.0 * count + 1) / 6);
        while (erfc((sums / 2.0 - (critical + 1.5)) / scale) <= risk)
            critical++;
        return critical;
    }
    double chance[MOST_EXACT_RANKS * (MOST_EXACT_RANKS + 1) / 2 + 1] = {1};
    for (int rank = 1; rank <= count; rank++)
        for (int sum = sums; sum >= 0; sum--)
            chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    for (double tail = chance[0]; 2 * tail <= risk; tail += chance[critical + 1])
        critical++;
    return critical;
}

struct ll_interval ll_rank_interval(const double *values, int count, double risk)
{
    int critical = count < 2 ? -1 : critical_rank_sum(count, risk);
    size_t size = (size_t)count * (size_t)(count + 1) / 2, used = 0;
    double *midpoints = critical < 0 ? NULL : calloc(size, sizeof *midpoints);
    if (!midpoints)
        return unbounded(values, count);
    for (int i = 0; i < count; i++)
        for (int j = i; j < count; j++)
            midpoints[used++] = (values[i] + values[j]) / 2;
    double centre = ll_median(midpoints, size);
    struct ll_interval interval = {centre, midpoints[critical],
                                   midpoints[size - 1 - (size_t)critical]};
    free(midpoints);
    return interval;
}
