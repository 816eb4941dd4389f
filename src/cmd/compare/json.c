/* The results of `lull compare`, as JSON. */
#include "cmd/compare/print.h"

#include "cmd/common/json.h"
#include "cmd/compare/notes.h"

#include <math.h>

static json_t *text_or_null(const char *text)
{
    return text && *text ? ll_json_text(text) : json_null();
}

static json_t *number_or_null(bool known, double number)
{
    return known ? json_real(number) : json_null();
}

static json_t *sample_json(const struct comparison *comparison, struct sample sample)
{
    return json_pack("{sf sf sf so*}", "wall_s", sample.wall_s, "user_s", sample.user_s, "system_s",
                     sample.system_s, "metric",
                     comparison->metric ? json_real(sample.value) : NULL);
}

static json_t *variant_json(const struct comparison *comparison, int index)
{
    const struct variant *variant = &comparison->variants[index];
    json_t *settings = json_object(), *samples = json_array(), *remarks = json_array();
    for (int i = 0; i < variant->setting_count; i++)
        json_object_set_new(settings, variant->settings[i].name,
                            text_or_null(variant->settings[i].value));
    for (int i = 0; i < variant->runs; i++)
        json_array_append_new(samples, sample_json(comparison, variant->samples[i]));
    struct note notes[MOST_NOTES];
    for (int i = 0, count = notes_on(comparison, index, notes); i < count; i++)
        json_array_append_new(remarks,
                              json_pack("{ss ss}", "id", notes[i].id, "message", notes[i].message));
    json_t *median = variant->runs && !*variant->error
                         ? sample_json(comparison, compare_medians(variant->samples, variant->runs))
                         : json_null();
    return json_pack("{so so so si so so so}", "command", ll_json_text(variant->command),
                     "environment", settings, "error", text_or_null(variant->error), "runs",
                     variant->runs, "median", median, "notes", remarks, "samples", samples);
}

static json_t *changes_json(const struct variant *variant)
{
    json_t *changes = json_array();
    for (int i = 0; i < variant->change_count; i++) {
        const struct call_change *change = &variant->changes[i];
        json_array_append_new(changes,
                              json_pack("{so sf sf sf}", "name", ll_json_text(change->name),
                                        "before_s", change->before_s, "after_s", change->after_s,
                                        "change_s", change->change_s));
    }
    return changes;
}

static json_t *comparison_json(const struct variant *variant, int index)
{
    struct ll_ratio ratio = variant->ratio;
    return json_pack("{si ss so so so si so*}", "variant", index, "verdict",
                     ll_verdict_name(ll_verdict_of(ratio)), "ratio",
                     number_or_null(variant->pairs > 0, ratio.value), "ratio_low",
                     number_or_null(isfinite(ratio.high), ratio.low), "ratio_high",
                     number_or_null(isfinite(ratio.high), ratio.high), "runs", variant->pairs,
                     "changes", variant->explained ? changes_json(variant) : NULL);
}

int cli_compare_json(const struct comparison *comparison)
{
    json_t *comparisons = json_array(), *variants = json_array();
    for (int i = 0; i < comparison->count; i++) {
        json_array_append_new(variants, variant_json(comparison, i));
        if (i)
            json_array_append_new(comparisons, comparison_json(&comparison->variants[i], i));
    }
    return cli_json_print(
        json_pack("{si sf sI so sb sb so so}", "format", 1, "confidence", 1 - COMPARE_RISK, "seed",
                  (json_int_t)comparison->seed, "metric",
                  text_or_null(comparison->metric ? comparison->metric->pattern : NULL),
                  "higher_is_better", comparison->higher_is_better, "interrupted",
                  sample_interruption() != 0, "comparisons", comparisons, "variants", variants));
}
