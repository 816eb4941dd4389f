/* The search as one HTML page without scripts: each time against its evaluation and against each
 * parameter, the fastest points, and the failures. */
#include "base/order.h"
#include "cmd/tune/spec/results.h"
#include "lib/tune/space.h"

#include <math.h>

enum {
    LEFT = 64,
    TOP = 22,
    BOTTOM = 36,
    RIGHT = 20,
    MOST_DOTS = 2000,
    MOST_ROWS = 15,
    MOST_TICKS = 8
};

static const char head[] =
    "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>Lull tuning</title>\n<style>\n"
    "body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: #fff;\n"
    "       max-width: 1040px; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere; }\n"
    "h1 { font-size: 1.5em; } h2 { font-size: 1.1em; margin: 1.6em 0 .3em; }\n"
    "svg { max-width: 100%; height: auto; font-size: 12px; }\n"
    "text { fill: #5a6475; text-anchor: middle; } .time { text-anchor: end; }\n"
    "line { stroke: #e3e7ee; } polyline { fill: none; stroke: #009e73; stroke-width: 2; }\n"
    "circle { fill: #0072b2; opacity: .5; } .failed { fill: #d55e00; }\n"
    ".best { fill: #009e73; opacity: 1; }\n"
    "table { border-collapse: collapse; width: 100%; }\n"
    "th, td { padding: .25em .6em; text-align: left; border-bottom: 1px solid #e3e7ee; }\n"
    "td:first-child { white-space: nowrap; }\n</style>\n";

struct page {
    FILE *out;
    const struct results *results;
    struct arena arena;
    size_t count;
    double fastest, slowest;
    int width, height; /* of the chart being drawn */
};

static const struct lull_tune_trial *trial_at(const struct page *page, size_t index)
{
    return lull_tuning_trial(page->results->tuning, index);
}

/* Writes markup, then text that stays text. */
static void put(const struct page *page, const char *markup, const char *text)
{
    fputs(markup, page->out);
    for (; *text; text++)
        fprintf(page->out, *text == '<' || *text == '>' || *text == '&' ? "&#%d;" : "%c", *text);
}

static void put_point(const struct page *page, const char *markup,
                      const struct lull_tune_trial *trial)
{
    struct arena arena = {0};
    put(page, markup, point_text(page->results->problem, trial->point, &arena));
    arena_free(&arena);
}

/* The middle of one of `count` columns. */
static double x_of(const struct page *page, size_t column, size_t count)
{
    return LEFT + (page->width - LEFT - RIGHT) * ((double)column + .5) / (double)count;
}

/* A logarithmic scale; failures, which have the time 0, stand above it. */
static double y_of(const struct page *page, double ms)
{
    double share = (log(page->slowest) - log(ms)) / (log(page->slowest) - log(page->fastest));
    return ms > 0 ? TOP + share * (page->height - TOP - BOTTOM) : TOP / 3.0;
}

static void begin_chart(struct page *page, int width, int height, const char *label)
{
    page->width = width;
    page->height = height;
    fprintf(page->out, "<svg role=\"img\" width=\"%d\" viewBox=\"0 0 %d %d\">", width, width,
            height);
    for (int i = 0; i <= 4; i++) {
        double ms = pow(page->fastest, 1 - i / 4.0) * pow(page->slowest, i / 4.0),
               y = y_of(page, ms);
        fprintf(page->out,
                "<line x1=\"%d\" x2=\"%d\" y1=\"%.1f\" y2=\"%.1f\"/>"
                "<text class=\"time\" x=\"%d\" y=\"%.1f\">%.3g ms</text>",
                LEFT, width - RIGHT, y, y, LEFT - 4, y + 4, ms);
    }
    fprintf(page->out, "<text x=\"%d\" y=\"%d\"", (LEFT + width - RIGHT) / 2, height - 4);
    put(page, ">", label);
    fputs("</text>\n", page->out);
}

static void draw_tick(const struct page *page, double x, const char *label)
{
    fprintf(page->out, "<text x=\"%.1f\" y=\"%d\"", x, page->height - BOTTOM + 16);
    put(page, ">", label);
    fputs("</text>", page->out);
}

/* Of a long search it draws an even sample, and the best. */
static void draw_dot(const struct page *page, size_t index, double x, bool labelled)
{
    const struct lull_tune_trial *trial = trial_at(page, index);
    bool best = trial == lull_tuning_best(page->results->tuning);
    if (!best && index % (page->count / MOST_DOTS + 1))
        return;
    fprintf(page->out, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"%d\">",
            best             ? "best"
            : trial->outcome ? "failed"
                             : "",
            x, y_of(page, trial_ms(trial)), best ? 5 : 3);
    if (labelled) {
        put_point(page, "<title>", trial);
        if (trial->outcome)
            fprintf(page->out, ": %s</title>", outcome_names[trial->outcome].words);
        else
            fprintf(page->out, ": %.4g ms</title>", trial_ms(trial));
    }
    fputs("</circle>\n", page->out);
}

static void draw_search(struct page *page)
{
    fputs("<h2>The search</h2>\n<p>The line is the fastest so far. Failures are at the top.</p>\n",
          page->out);
    begin_chart(page, 1040, 340, "evaluation");
    fputs("<polyline points=\"", page->out);
    double record = 0;
    for (size_t i = 0; i < page->count; i++) {
        double ms = trial_ms(trial_at(page, i)), x = x_of(page, i, page->count);
        bool broken = ms > 0 && (record == 0 || ms < record);
        if (record > 0 && (broken || i + 1 == page->count))
            fprintf(page->out, "%.1f,%.1f ", x, y_of(page, record));
        if (broken)
            fprintf(page->out, "%.1f,%.1f ", x, y_of(page, record = ms));
    }
    fputs("\"/>\n", page->out);
    for (size_t i = 0; i < page->count; i++) {
        if ((i + 1) % ((page->count + MOST_TICKS - 1) / MOST_TICKS) == 0)
            draw_tick(page, x_of(page, i, page->count), arena_format(&page->arena, "%zu", i + 1));
        draw_dot(page, i, x_of(page, i, page->count), true);
    }
    fputs("</svg>\n", page->out);
}

static void draw_parameter(struct page *page, size_t index)
{
    const struct problem *problem = page->results->problem;
    const struct ll_parameter *values = &problem->space->parameters[index];
    begin_chart(page, 340, 220, problem->parameters[index].name);
    for (size_t k = 0; k < values->count; k += (values->count + MOST_TICKS - 1) / MOST_TICKS)
        draw_tick(page, x_of(page, k, values->count),
                  parameter_text(&problem->parameters[index], values->values[k], &page->arena));
    for (size_t i = 0; i < page->count; i++) {
        uint16_t places[LULL_TUNE_MAX_PARAMETERS];
        ll_space_places(problem->space, trial_at(page, i)->point, places);
        draw_dot(page, i, x_of(page, places[index], values->count), false);
    }
    fputs("</svg>\n", page->out);
}

static void list_fastest(struct page *page)
{
    struct ll_ranked *order = arena_take(&page->arena, page->count, sizeof *order);
    size_t count = 0;
    for (size_t i = 0; i < page->count; i++)
        if (!trial_at(page, i)->outcome)
            order[count++] = (struct ll_ranked){trial_ms(trial_at(page, i)), i};
    qsort(order, count, sizeof *order, ll_by_key);
    fputs("<h2>The fastest</h2>\n<table><tr><th>Time<th>From<th>Point\n", page->out);
    for (size_t i = 0; i < count && i < MOST_ROWS; i++) {
        const struct lull_tune_trial *trial = trial_at(page, order[i].index);
        fprintf(page->out, "<tr><td>%.4g ms<td>%s", order[i].key,
                trial->race_ms > 0 ? "race" : "search");
        put_point(page, "<td>", trial);
    }
    fputs("</table>\n", page->out);
}

static void list_failures(const struct page *page)
{
    size_t count = 0;
    for (size_t i = 0; i < page->count; i++) {
        const struct lull_tune_trial *trial = trial_at(page, i);
        if (!trial->outcome || count++ >= MOST_ROWS)
            continue;
        if (count == 1)
            fputs("<h2>Failures</h2>\n<table><tr><th>Outcome<th>Point<th>Reason\n", page->out);
        put(page, "<tr><td>", outcome_names[trial->outcome].words);
        put_point(page, "<td>", trial);
        put(page, "<td>", trial->reason);
    }
    if (count)
        fprintf(page->out, "</table>\n<p>%zu in all.</p>\n", count);
}

void results_write_html(const struct results *results, FILE *out)
{
    struct page page = {out, results, .fastest = INFINITY};
    for (const struct lull_tune_trial *trial; (trial = trial_at(&page, page.count)); page.count++) {
        page.fastest = trial->outcome ? page.fastest : fmin(page.fastest, trial_ms(trial));
        page.slowest = fmax(page.slowest, trial_ms(trial) * 1.01);
    }
    fputs(head, out);
    put(&page, "<h1>Tuning ", results->problem->title);
    fprintf(out, "</h1>\n<p>%zu evaluations", page.count);
    put(&page, results->machine ? " on " : "", results->machine ? results->machine : ", replayed");
    const struct lull_tune_trial *best = lull_tuning_best(results->tuning);
    if (best) {
        fprintf(out, ". The best takes <b>%.4g ms</b>", trial_ms(best));
        put_point(&page, ": <code>", best);
        fputs("</code></p>\n", out);
        draw_search(&page);
        fputs("<h2>By parameter</h2>\n", out);
        for (size_t i = 0; i < results->problem->width; i++)
            if (results->problem->space->parameters[i].count > 1)
                draw_parameter(&page, i);
        list_fastest(&page);
    }
    list_failures(&page);
    arena_free(&page.arena);
}
