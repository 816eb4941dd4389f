/* A ledger's sums as one page without scripts: a plot of the days, and tables with bars. */
#include "cmd/savings/show.h"

#include "base/clock.h"
#include "cmd/common/page/chart.h"
#include "cmd/common/page/page.h"

#include <math.h>

enum {
    MOST_DAYS = 730,
    MOST_NAMES = 50,
    CHART_HEIGHT = 300,
    WIDEST_BAR = 60,
    ROW_BAR = 240,
    PARTS = 3
};

static const char *const part_classes[PARTS] = {"saved", "spun", "worked"};

/* Together, the CPU time that the jobs would have used without Lull. */
static double part_of(const struct savings_row *row, int part)
{
    double spun = fmin(row->spun, row->cpu);
    return (double[PARTS]){row->saved, spun, row->cpu - spun}[part];
}

static double largest(const struct savings_row *rows, size_t count)
{
    double most = 1e-3;
    for (size_t i = 0; i < count; i++)
        most = fmax(most, rows[i].cpu + rows[i].saved);
    return most;
}

/* In days since 1970; -1 for the row of all others. */
static int64_t day_of(const struct savings_row *row)
{
    struct tm date = {0};
    return strptime(row->name, "%F", &date) ? timegm(&date) / 86400 : -1;
}

/* Levels at round figures. Returns the time at the top. */
static double draw_levels(const struct ll_chart *chart, double most)
{
    struct savings_unit unit = savings_unit_for(most);
    double step = most / unit.seconds / LL_CHART_LEVELS, decade = pow(10, floor(log10(step)));
    step = ceil(2 * step / decade) * decade / 2;
    for (int i = 0; i <= LL_CHART_LEVELS; i++)
        ll_chart_level(chart, (double)i / LL_CHART_LEVELS, i * step, unit.name);
    return LL_CHART_LEVELS * step * unit.seconds;
}

static void draw_day(const struct ll_chart *chart, const struct savings_row *row, double x,
                     double width, double top)
{
    struct ll_label cells[SAVINGS_COLUMNS];
    savings_cells(row, cells);
    ll_page_put(chart->out, "<g><title>", row->name);
    for (int column = 0; column < SAVINGS_COLUMNS; column++)
        fprintf(chart->out, "\n%s: %s", savings_headings[column], cells[column].text);
    fputs("</title>", chart->out);
    double below = 0;
    for (int part = 0; part < PARTS; part++) {
        double bottom = ll_chart_y(chart, below / top);
        double y = ll_chart_y(chart, (below += part_of(row, part)) / top);
        fprintf(chart->out,
                "<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"/>",
                part_classes[part], x - width / 2, y, width, bottom - y);
    }
    fputs("</g>\n", chart->out);
}

/* A day without jobs keeps its place. */
static void draw_days(FILE *out, const struct savings_row *rows, size_t count)
{
    int64_t last = day_of(&rows[count - 1]);
    for (; count > 1 && day_of(rows) <= ll_max(-1, last - MOST_DAYS); count--)
        rows++;
    int64_t first = day_of(rows);
    size_t days = (size_t)(last - first + 1);
    struct ll_chart chart = {out, LL_CHART_WIDE, CHART_HEIGHT};
    ll_chart_begin(&chart, "the day on which the jobs started");
    double top = draw_levels(&chart, largest(rows, count));
    double width =
        fmin(WIDEST_BAR, .8 * (ll_chart_x(&chart, 1, days) - ll_chart_x(&chart, 0, days)));
    for (size_t i = 0; i < count; i++)
        draw_day(&chart, &rows[i], ll_chart_x(&chart, (size_t)(day_of(&rows[i]) - first), days),
                 width, top);
    for (size_t day = 0, step = ll_chart_tick_step(days); day + step / 2 < days; day += step) {
        char label[32];
        struct tm date;
        strftime(label, sizeof label, "%F",
                 gmtime_r(&(time_t){(first + (int64_t)day) * 86400}, &date));
        ll_chart_tick(&chart, ll_chart_x(&chart, day, days), label);
    }
    ll_chart_end(&chart);
}

static void draw_bar(FILE *out, const struct savings_row *row, double most)
{
    fprintf(out, "<td><svg role=\"img\" width=\"%d\" viewBox=\"0 0 %d 12\">", ROW_BAR, ROW_BAR);
    double x = 0;
    for (int part = 0; part < PARTS; part++) {
        double width = ROW_BAR * part_of(row, part) / most;
        fprintf(out, "<rect class=\"%s\" x=\"%.1f\" width=\"%.1f\" height=\"12\"/>",
                part_classes[part], x, width);
        x += width;
    }
    fputs("</svg>\n", out);
}

static void write_table(FILE *out, enum savings_by by, const struct savings_row *rows, size_t count)
{
    size_t shown = ll_fewer(count, MOST_NAMES);
    double most = largest(rows, shown);
    ll_page_put(out, "<table><tr><th>", savings_by_names[by]);
    for (int column = 0; column < SAVINGS_COLUMNS; column++)
        ll_page_put(out, "<th>", savings_headings[column]);
    fputs("<th>\n", out);
    for (size_t i = 0; i < shown; i++) {
        struct ll_label cells[SAVINGS_COLUMNS];
        savings_cells(&rows[i], cells);
        ll_page_put(out, "<tr><td>", rows[i].name);
        for (int column = 0; column < SAVINGS_COLUMNS; column++)
            ll_page_put(out, "<td>", cells[column].text);
        draw_bar(out, &rows[i], most);
    }
    fputs("</table>\n", out);
    if (shown < count)
        fprintf(out, "<p class=\"note\">And %zu more, which --json has.</p>\n", count - shown);
}

void savings_write_page(FILE *out, const struct savings *savings)
{
    ll_page_begin(out, "Lull savings", "");
    fputs("<p>", out);
    savings_print_totals(out, savings);
    fputs("</p>\n", out);
    if (!savings->records)
        return;
    fputs("<h2>By day</h2>\n<p class=\"note\">"
          "<span class=\"key\"><i class=\"saved\"></i>saved</span>"
          "<span class=\"key\"><i class=\"spun\"></i>still spent spinning</span>"
          "<span class=\"key\"><i class=\"worked\"></i>other CPU time</span></p>\n",
          out);
    draw_days(out, savings->by[BY_DAY].rows.items, savings->by[BY_DAY].rows.count);
    for (int by = BY_USER; by < BY_COUNT; by++) {
        fprintf(out, "<h2>By %s</h2>\n", savings_by_names[by]);
        write_table(out, by, savings->by[by].rows.items, savings->by[by].rows.count);
    }
    if (savings->spinning.count) {
        fputs("<h2>Still spinning most</h2>\n", out);
        write_table(out, BY_PROGRAM, savings->spinning.items, savings->spinning.count);
    }
    ll_page_put(out, "<p class=\"note\">", savings_legend);
    fputs("</p>\n", out);
}
