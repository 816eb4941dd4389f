/* The search as one HTML page without scripts: each time against its evaluation and against each
 * parameter, the fastest points, and the failures. */
#include "base/order.h"
#include "cmd/common/page/chart.h"
#include "cmd/common/page/page.h"
#include "cmd/tune/spec/results.h"
#include "lib/tune/space.h"

#include <math.h>

enum { MOST_DOTS = 2000, MOST_ROWS = 15 };

struct page {
    FILE *out;
    const struct results *results;
    struct arena arena;
    size_t count;
    double fastest, slowest;
    struct ll_chart chart; /* the one being drawn */
};

static const struct lull_tune_trial *trial_at(const struct page *page, size_t index)
{
    return lull_tuning_trial(page->results->tuning, index);
}

static void put_point(const struct page *page, const char *markup,
                      const struct lull_tune_trial *trial)
{
    struct arena arena = {0};
    ll_page_put(page->out, markup, point_text(page->results->problem, trial->point, &arena));
    arena_free(&arena);
}

/* A logarithmic scale; failures, which have the time 0, stand above it. */
static double y_of(const struct page *page, double ms)
{
    double share = log(ms / page->fastest) / log(page->slowest / page->fastest);
    return ll_chart_y(&page->chart, ms > 0 ? share : 1.05);
}

static void begin_chart(struct page *page, int width, int height, const char *label)
{
    page->chart = (struct ll_chart){page->out, width, height};
    ll_chart_begin(&page->chart, label);
    for (int i = 0; i <= LL_CHART_LEVELS; i++) {
        double share = (double)i / LL_CHART_LEVELS;
        ll_chart_level(&page->chart, share,
                       pow(page->fastest, 1 - share) * pow(page->slowest, share), "ms");
    }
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
    begin_chart(page, LL_CHART_WIDE, 340, "evaluation");
    fputs("<polyline points=\"", page->out);
    double record = 0;
    for (size_t i = 0; i < page->count; i++) {
        double ms = trial_ms(trial_at(page, i)), x = ll_chart_x(&page->chart, i, page->count);
        bool broken = ms > 0 && (record == 0 || ms < record);
        if (record > 0 && (broken || i + 1 == page->count))
            fprintf(page->out, "%.1f,%.1f ", x, y_of(page, record));
        if (broken)
            fprintf(page->out, "%.1f,%.1f ", x, y_of(page, record = ms));
    }
    fputs("\"/>\n", page->out);
    for (size_t i = 0; i < page->count; i++) {
        if ((i + 1) % ll_chart_tick_step(page->count) == 0)
            ll_chart_tick(&page->chart, ll_chart_x(&page->chart, i, page->count),
                          arena_format(&page->arena, "%zu", i + 1));
        draw_dot(page, i, ll_chart_x(&page->chart, i, page->count), true);
    }
    ll_chart_end(&page->chart);
}

static void draw_parameter(struct page *page, size_t index)
{
    const struct problem *problem = page->results->problem;
    const struct ll_parameter *values = &problem->space->parameters[index];
    begin_chart(page, 340, 220, problem->parameters[index].name);
    for (size_t k = 0; k < values->count; k += ll_chart_tick_step(values->count))
        ll_chart_tick(&page->chart, ll_chart_x(&page->chart, k, values->count),
                      parameter_text(&problem->parameters[index], values->values[k], &page->arena));
    for (size_t i = 0; i < page->count; i++) {
        uint16_t places[LULL_TUNE_MAX_PARAMETERS];
        ll_space_places(problem->space, trial_at(page, i)->point, places);
        draw_dot(page, i, ll_chart_x(&page->chart, places[index], values->count), false);
    }
    ll_chart_end(&page->chart);
}

static void list_fastest(struct page *page)
{
    struct ll_ranked *order = arena_take(&page->arena, page->count, sizeof *order);
    size_t count = 0;
    for (size_t i = 0; i < page->count; i++)
        if (!trial_at(page, i)->outcome)
            order[count++] = (struct ll_ranked){trial_ms(trial_at(page, i)), i};
    qsort(order, count, sizeof *order, ll_by_key);
    fputs("<h2>The fastest</h2>\n<table class=\"words\"><tr><th>Time<th>From<th>Point\n",
          page->out);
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
            fputs("<h2>Failures</h2>\n<table class=\"words\"><tr><th>Outcome<th>Point<th>Reason\n",
                  page->out);
        ll_page_put(page->out, "<tr><td>", outcome_names[trial->outcome].words);
        put_point(page, "<td>", trial);
        ll_page_put(page->out, "<td>", trial->reason);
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
    ll_page_begin(out, "Lull tuning", results->problem->title);
    fprintf(out, "<p>%zu evaluations", page.count);
    ll_page_put(out, results->machine ? " on " : "",
                results->machine ? results->machine : ", replayed");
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
