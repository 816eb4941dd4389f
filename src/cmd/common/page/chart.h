/* A chart in a page, as SVG: the frame, its columns and its labels. The caller draws the marks. */
#ifndef LULL_CMD_COMMON_PAGE_CHART_H
#define LULL_CMD_COMMON_PAGE_CHART_H

#include <stdio.h>

enum { LL_CHART_WIDE = 1040, LL_CHART_LEVELS = 4 };

struct ll_chart {
    FILE *out;
    int width, height;
};

/* `label` names what the columns stand for. */
void ll_chart_begin(const struct ll_chart *chart, const char *label);
void ll_chart_end(const struct ll_chart *chart);

/* The middle of one of `count` columns. */
double ll_chart_x(const struct ll_chart *chart, size_t column, size_t count);

/* `share` is 0 at the bottom of the scale and 1 at its top. */
double ll_chart_y(const struct ll_chart *chart, double share);

/* A line across the chart, with its value at the left. */
void ll_chart_level(const struct ll_chart *chart, double share, double value, const char *unit);

/* Of `count` columns, one in this many has room for a label. */
size_t ll_chart_tick_step(size_t count);
void ll_chart_tick(const struct ll_chart *chart, double x, const char *label);

#endif
