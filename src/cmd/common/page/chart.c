/* A chart in a page, as SVG. */
#include "cmd/common/page/chart.h"

#include "cmd/common/page/page.h"

enum { LEFT = 64, TOP = 22, BOTTOM = 36, RIGHT = 20, MOST_TICKS = 8 };

void ll_chart_begin(const struct ll_chart *chart, const char *label)
{
    fprintf(chart->out, "<svg role=\"img\" width=\"%d\" viewBox=\"0 0 %d %d\">", chart->width,
            chart->width, chart->height);
    fprintf(chart->out, "<text x=\"%d\" y=\"%d\"", (LEFT + chart->width - RIGHT) / 2,
            chart->height - 4);
    ll_page_put(chart->out, ">", label);
    fputs("</text>\n", chart->out);
}

void ll_chart_end(const struct ll_chart *chart)
{
    fputs("</svg>\n", chart->out);
}

double ll_chart_x(const struct ll_chart *chart, size_t column, size_t count)
{
    return LEFT + (chart->width - LEFT - RIGHT) * ((double)column + .5) / (double)count;
}

double ll_chart_y(const struct ll_chart *chart, double share)
{
    return TOP + (1 - share) * (chart->height - TOP - BOTTOM);
}

void ll_chart_level(const struct ll_chart *chart, double share, double value, const char *unit)
{
    double y = ll_chart_y(chart, share);
    fprintf(chart->out,
            "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>"
            "<text class=\"level\" x=\"%d\" y=\"%.1f\">%.*g %s</text>",
            LEFT, chart->width - RIGHT, y, y, LEFT - 4, y + 4, value < 999 ? 3 : 6,
            value < 999 ? value : (double)(long long)value, unit);
}

size_t ll_chart_tick_step(size_t count)
{
    return (count + MOST_TICKS - 1) / MOST_TICKS;
}

void ll_chart_tick(const struct ll_chart *chart, double x, const char *label)
{
    fprintf(chart->out, "<text x=\"%.1f\" y=\"%d\"", x, chart->height - BOTTOM + 16);
    ll_page_put(chart->out, ">", label);
    fputs("</text>", chart->out);
}
