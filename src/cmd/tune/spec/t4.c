/* Lull's results in the T4 format, version 1.0.0. */
#include "cmd/common/json_text.h"
#include "cmd/tune/spec/results.h"

#include <string.h>
#include <sys/stat.h>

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
    json_t *document =
        json_pack("{ss s{ss ss so so*} so}", "schema_version", "1.0.0", "metadata", "timeunit",
                  "milliseconds", "autotuner", "Lull", "input",
                  ll_json_text(basename(results->problem->title)), "device",
                  results->machine ? ll_json_text(results->machine) : NULL, "results", list);
    json_dumpf(document, out, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    fputc('\n', out);
    json_decref(document);
}

/* Parameters come and go as a spec is edited, so under the same file name one in common is enough.
 * Results of version 1 have a unit and a device for metadata, and no name. */
static bool are_of_problem(const json_t *document, const struct problem *problem)
{
    const json_t *metadata = json_object_get(document, "metadata");
    const json_t *first = json_array_get(json_object_get(document, "results"), 0);
    const json_t *values = json_object_get(first, "configuration");
    size_t common = 0;
    for (size_t i = 0; i < problem->width; i++)
        common += json_object_get(values, problem->parameters[i].name) != NULL;
    if (!json_object_get(metadata, "device"))
        return false;
    if (json_object_size(metadata) == 2 && json_object_get(metadata, "timeunit"))
        return common == problem->width && common == json_object_size(values);
    json_t *name = ll_json_text(basename(problem->title));
    bool same = json_equal(name, json_object_get(metadata, "input"));
    json_decref(name);
    return same && common;
}

bool results_may_replace(const struct problem *problem, const char *path)
{
    struct stat file;
    if (stat(path, &file))
        return true; /* if it cannot be written either, the writing says why */
    if (!S_ISREG(file.st_mode))
        return false;
    json_t *document = json_load_file(path, 0, NULL);
    bool may = !file.st_size || are_of_problem(document, problem);
    json_decref(document);
    return may;
}
