/* The results in the T4 format, version 1.0.0. */
#include "measure/json_text.h"
#include "spec/results.h"

static json_t *measurement(const char *name, json_t *value, const char *unit)
{
    return json_pack("{ss so ss}", "name", name, "value", value, "unit", unit);
}

static json_t *result_of(const struct problem *problem, const struct lull_tune_trial *trial)
{
    json_t *runtimes = json_array(), *measurements = json_array();
    bool measured = trial->outcome == LULL_MEASURED;
    for (size_t i = 0; i < trial->sample_count; i++)
        json_array_append_new(runtimes, json_real(trial->samples_ms[i]));
    json_array_append_new(measurements,
                          measured ? measurement("time", json_real(trial_ms(trial)), "ms")
                                   : measurement("error", ll_json_text(trial->reason), ""));
    return json_pack("{so s{so} ss si so s[s]}", "configuration", point_json(problem, trial->point),
                     "times", "runtimes", runtimes, "invalidity", outcome_names[trial->outcome].t4,
                     "correctness", measured, "measurements", measurements, "objectives", "time");
}

void results_write_t4(const struct results *results, FILE *out)
{
    json_t *list = json_array();
    const struct lull_tune_trial *trial;
    for (size_t i = 0; (trial = lull_tuning_trial(results->tuning, i)); i++)
        json_array_append_new(list, result_of(results->problem, trial));
    json_t *document = json_pack(
        "{ss s{ss so*} so}", "schema_version", "1.0.0", "metadata", "timeunit", "milliseconds",
        "device", results->machine ? ll_json_text(results->machine) : NULL, "results", list);
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    fputc('\n', out);
    json_decref(document);
}
