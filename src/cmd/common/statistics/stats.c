/* Summaries of repeated measurements. */
#include "cmd/common/statistics/stats.h"

#include "base/order.h"

#include <stdlib.h>

double ll_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ll_rising);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
