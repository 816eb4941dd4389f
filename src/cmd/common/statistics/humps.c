/* Whether measurements fall into two separate groups. */
#include "cmd/common/statistics/humps.h"

#include "cmd/common/statistics/stats.h"

#include <math.h>

enum { FEWEST_VALUES = 8, FEWEST_IN_A_HUMP = 2 };
#define SMALLEST_SHARE 0.05
#define SMALLEST_GAP 1.1    /* as a ratio */
#define GAP_IN_DEVIATIONS 4 /* of the values within their groups */

static double log_squares(const double *values, int count)
{
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        double value = log(values[i] / values[0]);
        sum += value;
        squares += value * value;
    }
    return fmax(0, squares - sum * sum / count);
}

int ll_two_humps(double *values, int count)
{
    if (count < FEWEST_VALUES)
        return 0;
    ll_median(values, (size_t)count);
    int fewest = (int)fmax(FEWEST_IN_A_HUMP, count * SMALLEST_SHARE), split = 0;
    double least = INFINITY;
    for (int i = fewest; i <= count - fewest; i++) {
        double squares = log_squares(values, i) + log_squares(values + i, count - i);
        if (squares < least) {
            least = squares;
            split = i;
        }
    }
    double gap = values[split] / values[split - 1], deviation = sqrt(least / (count - 2));
    return gap >= SMALLEST_GAP && log(gap) > GAP_IN_DEVIATIONS * deviation ? split : 0;
}
