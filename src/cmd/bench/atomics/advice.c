/* What the results say to use. */
#include "cmd/bench/atomics/atomics.h"

#include <string.h>

static const char *text(const json_t *row, const char *key)
{
    const char *value = json_string_value(json_object_get(row, key));
    return value ? value : "";
}

static double rate(const json_t *row)
{
    return json_number_value(json_object_get(row, "ops_per_s"));
}

static bool same(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

/* The fastest right result on `path` for the case of `like`, and for its transport if asked. */
static const json_t *fastest(const json_t *results, const json_t *like, const char *path,
                             bool same_transport)
{
    const json_t *best = NULL;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *row = json_array_get(results, i);
        bool fits = same(row, like, "op") && same(row, like, "window") &&
                    same(row, like, "pattern") && !strcmp(text(row, "path"), path) &&
                    json_is_true(json_object_get(row, "verified")) &&
                    (!same_transport || (same(row, like, "api") && same(row, like, "provider")));
        if (fits && (!best || rate(row) > rate(best)))
            best = row;
    }
    return best;
}

static void advise_on_transport(const json_t *results, const json_t *best, json_t *advice)
{
    const json_t *settings = json_object_get(best, "settings");
    const json_t *merged = fastest(results, best, "merged", true);
    if (settings)
        json_array_append_new(
            advice, json_sprintf("On %s use --inject %s --completion %s --selective %s --wait %s "
                                 "(%.3g million a second).",
                                 text(best, "provider"), text(settings, "inject"),
                                 text(settings, "completion"), text(settings, "selective"),
                                 text(settings, "wait"), rate(best) / 1e6));
    if (merged && rate(merged) > 2 * rate(best))
        json_array_append_new(
            advice,
            json_sprintf("On %s (%s) allow merging where you can: %.1f times the rate.",
                         text(best, "api"), text(best, "provider"), rate(merged) / rate(best)));
}

/* All of it is about the first case. */
json_t *atomics_advise(const json_t *results)
{
    json_t *advice = json_array();
    const json_t *first = json_array_get(results, 0);
    const json_t *best = fastest(results, first, "engine", false);
    if (best)
        json_array_append_new(
            advice,
            json_sprintf("For %s with a window of %d, the fastest measured is %s (%s).",
                         text(best, "op"), (int)json_integer_value(json_object_get(best, "window")),
                         text(best, "api"), text(best, "provider")));
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *row = json_array_get(results, i);
        if (same(row, first, "op") && same(row, first, "window") &&
            row == fastest(results, row, "engine", true))
            advise_on_transport(results, row, advice);
    }
    return advice;
}
