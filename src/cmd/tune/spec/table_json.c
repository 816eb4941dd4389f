/* A recorded space as JSON: results in the T4 format, or Kernel Tuner's cache file. */
#include "base/clock.h"
#include "base/error.h"
#include "cmd/tune/spec/table.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* An outcome beside those of enum lull_outcome: the point is not in the space. */
enum { RULED_OUT = LULL_WRONG_OUTPUT + 1 };
/* What early releases of Kernel Tuner store as the time of a failure. */
#define FAILED_MS 1e20

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* Python writes NaN and Infinity, which JSON lacks. They become empty strings. */
static void blank_non_numbers(char *text)
{
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    bool quoted = false;
    for (char *at = text; *(at += strcspn(at, quoted ? "\"\\" : "\"NI-")); at++) {
        for (size_t i = 0; !quoted && i < LL_COUNT(words); i++) {
            if (!strncmp(at, words[i], strlen(words[i]))) {
                memset(at, ' ', strlen(words[i]));
                at[0] = at[1] = '"';
            }
        }
        quoted ^= *at == '"';
        at += *at == '\\' && at[1];
    }
}

/* Kernel Tuner leaves the last two braces off a cache until its search has ended. */
static json_t *parse_open_cache(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    while (length && strchr(", \t\r\n", text[length - 1]))
        length--;
    json_t *root = json_loads(arena_format(arena, "%.*s}}", (int)length, text), 0, NULL);
    if (json_object_get(root, "cache"))
        return root;
    json_decref(root);
    return NULL;
}

static int parse(struct arena *arena, char *text, json_t **root)
{
    json_error_t error;
    blank_non_numbers(text);
    *root = json_loads(text, 0, &error);
    if (!*root)
        *root = parse_open_cache(arena, text);
    return *root ? 0
                 : ll_fail(EINVAL, "line %d, column %d: not JSON: %s", error.line, error.column,
                           error.text);
}

static int reserve(struct table *table, size_t width, size_t rows)
{
    if (!width || width > LULL_TUNE_MAX_PARAMETERS)
        return ll_fail(EINVAL, "it needs from 1 to %d parameters", LULL_TUNE_MAX_PARAMETERS);
    if (rows * width > TABLE_MOST_CELLS)
        return ll_fail(E2BIG, "it has over %d cells", TABLE_MOST_CELLS);
    table_reserve(table, width, rows);
    for (size_t i = 0; i < width; i++) {
        table->columns[i].is_parameter = true;
        table->columns[i].type = PARAMETER_BOOL;
    }
    return 0;
}

static enum parameter_type type_of(const json_t *value)
{
    if (!json_is_number(value))
        return json_is_boolean(value) ? PARAMETER_BOOL : PARAMETER_TEXT;
    bool exact = json_is_integer(value) && fabs(json_number_value(value)) <= 0x1p53;
    return exact ? PARAMETER_INTEGER : PARAMETER_REAL;
}

/* A column has the narrowest type that holds all its values. A list is a label, as is null. */
static void set_value(struct table *table, size_t i, const json_t *value, bool quotes_numbers)
{
    struct table_column *column = &table->columns[i];
    const char *text = json_string_value(value);
    char *dumped = text ? NULL : json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    json_t *unquoted = text && quotes_numbers ? json_loads(text, JSON_DECODE_ANY, NULL) : NULL;
    value = unquoted ? unquoted : value;
    size_t count = column->count;
    table_set(table, i, dumped ? dumped : text ? text : "");
    if (column->count > count)
        column->values[count] = json_number_value(value) + json_is_true(value);
    enum parameter_type type = type_of(value);
    if (column->type == PARAMETER_BOOL || (type != PARAMETER_BOOL && type > column->type))
        column->type = type;
    json_decref(unquoted);
    free(dumped);
}

static int add_row(struct table *table, const json_t *values, int outcome, double ms,
                   bool quotes_numbers)
{
    if (outcome == RULED_OUT)
        return 0;
    if (outcome == LULL_MEASURED && !(ms > 0 && ms < FAILED_MS))
        outcome = LULL_FAILED_TO_RUN;
    for (size_t i = 0; i < table->width; i++) {
        const json_t *value = json_object_get(values, table->columns[i].name);
        if (!value)
            return ll_fail(EINVAL, "has no value for %.60s", table->columns[i].name);
        set_value(table, i, value, quotes_numbers);
    }
    table->rows[table->height++] =
        (struct table_row){.time_ms = outcome == LULL_MEASURED ? ms : 0, .outcome = outcome};
    return 0;
}

/* Kernel Tuner stores the name of a failure in place of a number. */
static int outcome_named(const json_t *value)
{
    const char *name = json_is_string(value) ? json_string_value(value) : "";
    return !strcmp(name, "InvalidConfig")             ? RULED_OUT
           : !strcmp(name, "CompilationFailedConfig") ? LULL_FAILED_TO_BUILD
           : !strcmp(name, "RuntimeFailedConfig") || !strcmp(name, "ErrorConfig")
               ? LULL_FAILED_TO_RUN
               : LULL_MEASURED;
}

/* Of a number or a list of them; 0 or NaN for anything else. */
static double mean_of(const json_t *value)
{
    if (!json_is_array(value))
        return json_number_value(value);
    double sum = 0;
    for (size_t i = 0; i < json_array_size(value); i++)
        sum += json_is_number(json_array_get(value, i))
                   ? json_number_value(json_array_get(value, i))
                   : NAN;
    return sum / fmax(1, (double)json_array_size(value));
}

static void note_objective(struct table *table, const char *name)
{
    if (name && *name && strcmp(name, "time") != 0 && !table->objective)
        table->objective = arena_format(&table->arena, "%s", name);
}

static int lack_of_time(const struct table *table)
{
    return table->objective
               ? ll_fail(EINVAL, "has no time, and a replay cannot go by '%.60s'", table->objective)
               : ll_fail(EINVAL, "has no time");
}

static int read_entry(struct table *table, json_t *entry)
{
    int outcome = json_object_get(entry, "__error__") ? LULL_FAILED_TO_RUN : LULL_MEASURED;
    const char *key;
    json_t *value;
    json_object_foreach(entry, key, value)
    {
        outcome = outcome_named(value) ? outcome_named(value) : outcome;
    }
    const json_t *time = json_object_get(entry, "time");
    if (!time && outcome == LULL_MEASURED)
        return lack_of_time(table);
    return add_row(table, entry, outcome, mean_of(time), false);
}

static int read_cache(struct table *table, const json_t *root)
{
    json_t *cache = json_object_get(root, "cache"), *entry;
    const json_t *names = json_object_get(root, "tune_params_keys");
    const char *key;
    int status = reserve(table, json_array_size(names), json_object_size(cache));
    if (status)
        return ll_fail(-status, "tune_params_keys: %s", lull_error());
    for (size_t i = 0; i < table->width; i++) {
        if (!json_is_string(json_array_get(names, i)))
            return ll_fail(EINVAL, "tune_params_keys[%zu] is not a name", i);
        table->columns[i].name =
            arena_format(&table->arena, "%s", json_string_value(json_array_get(names, i)));
    }
    note_objective(table, text_at(root, "objective"));
    json_object_foreach(cache, key, entry)
    {
        if (read_entry(table, entry))
            return ll_fail(EINVAL, "cache[\"%.100s\"] %s", key, lull_error());
    }
    return 0;
}

/* How many milliseconds a unit has; 0 if it is none of time. */
static double unit_ms(const char *name)
{
    static const struct {
        const char *name;
        double ms;
    } units[] = {
        {"seconds", 1e3},       {"s", 1e3},         {"milliseconds", 1},   {"ms", 1},
        {"us", 1e-3},           {"miliseconds", 1}, /* so in the benchmark hub */
        {"microseconds", 1e-3}, {"µs", 1e-3},       {"nanoseconds", 1e-6}, {"ns", 1e-6},
    };
    for (size_t i = 0; i < LL_COUNT(units); i++)
        if (!strcasecmp(name, units[i].name))
            return units[i].ms;
    return 0;
}

static int outcome_of(const json_t *result)
{
    const char *name = text_at(result, "invalidity");
    const json_t *correctness = json_object_get(result, "correctness");
    bool wrong = json_is_false(correctness) ||
                 (json_is_number(correctness) && json_number_value(correctness) == 0);
    for (int outcome = LULL_MEASURED; outcome <= LULL_WRONG_OUTPUT; outcome++)
        if (!strcasecmp(name, outcome_names[outcome].t4))
            return outcome == LULL_MEASURED && wrong ? LULL_WRONG_OUTPUT : outcome;
    return strcasecmp(name, "constraints") == 0
               ? RULED_OUT
               : ll_fail(EINVAL, "has the invalidity '%.60s', which T4 does not know", name);
}

/* The measurement called "time", or else an objective that is in a unit of time. */
static const json_t *time_measurement(const json_t *result, const char *objective)
{
    const json_t *list = json_object_get(result, "measurements"), *found = NULL;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (!strcasecmp(text_at(item, "name"), "time"))
            return item;
        if (objective && !strcmp(text_at(item, "name"), objective) &&
            unit_ms(text_at(item, "unit")) > 0)
            found = item;
    }
    return found;
}

static int read_result(struct table *table, const json_t *metadata, const json_t *result)
{
    const json_t *values = json_object_get(result, "configuration");
    const char *objective =
        json_string_value(json_array_get(json_object_get(result, "objectives"), 0));
    const json_t *measurement = time_measurement(result, objective);
    const json_t *time = json_object_get(measurement, "value");
    if (objective && strcmp(objective, text_at(measurement, "name")) != 0)
        note_objective(table, objective);
    if (!time && !table->objective)
        time = json_object_get(json_object_get(result, "times"), "runtimes");
    const char *unit = text_at(measurement, "unit");
    unit = *unit ? unit : *text_at(metadata, "timeunit") ? text_at(metadata, "timeunit") : "ms";

    int outcome = outcome_of(result);
    outcome = outcome == LULL_MEASURED ? outcome_named(time) : outcome;
    if (outcome < 0)
        return outcome;
    if (outcome == LULL_MEASURED && (!time || (json_is_array(time) && !json_array_size(time))))
        return lack_of_time(table);
    if (outcome == LULL_MEASURED && unit_ms(unit) == 0)
        return ll_fail(EINVAL, "has its time in the unknown unit '%.60s'", unit);
    if (json_object_size(values) > table->width)
        return ll_fail(EINVAL, "has more parameters than results[0]");
    /* KTT writes every value as a string. */
    return add_row(table, values, outcome, mean_of(time) * unit_ms(unit),
                   !strcmp(text_at(metadata, "autotuner"), "KTT"));
}

static int read_t4(struct table *table, const json_t *root)
{
    const json_t *results = json_object_get(root, "results");
    json_t *first = json_object_get(json_array_get(results, 0), "configuration"), *value;
    const char *name;
    if (!json_array_size(results))
        return 0;
    int status = reserve(table, json_object_size(first), json_array_size(results));
    if (status)
        return ll_fail(-status, "results[0].configuration: %s", lull_error());
    struct table_column *column = table->columns;
    json_object_foreach(first, name, value)
    {
        column++->name = arena_format(&table->arena, "%s", name);
    }
    for (size_t i = 0; i < json_array_size(results); i++)
        if (read_result(table, json_object_get(root, "metadata"), json_array_get(results, i)))
            return ll_fail(EINVAL, "results[%zu] %s", i, lull_error());
    return 0;
}

int table_read_json(struct table *table, char *text)
{
    json_t *root;
    int status = parse(&table->arena, text, &root);
    if (status)
        return status;
    table->may_repeat = true;
    if (json_is_array(json_object_get(root, "results")))
        status = read_t4(table, root);
    else if (json_is_object(json_object_get(root, "cache")))
        status = read_cache(table, root);
    else if (json_object_get(root, "ConfigurationSpace"))
        status = ll_fail(EINVAL, "it is a spec, which holds no times; leave out --replay");
    else
        status = ll_fail(EINVAL, "it has neither T4's \"results\" nor Kernel Tuner's \"cache\"");
    json_decref(root);
    return status || table->height ? status : ll_fail(EINVAL, "it records no point of the space");
}
