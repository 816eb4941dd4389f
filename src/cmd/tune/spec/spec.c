/* Reading a T1 file's space and budget. */
#include "cmd/tune/spec/spec.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "cmd/tune/spec/textfile.h"
#include "lib/tune/space.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_SPEC = 4 << 20, REFERENCE_TRIES = 30 };
enum { TYPE_INT, TYPE_UINT, TYPE_FLOAT, TYPE_BOOL, TYPE_STRING };
static const char *const type_names[] = {"int", "uint", "float", "bool", "string", NULL};

static struct value evaluate(struct spec *spec, struct field field, size_t name_count)
{
    const struct expression *expression = field_expression(field, spec->names, name_count);
    struct value slots[EXPRESSION_SLOTS] = {0}, value = {0};
    memcpy(slots, spec->all_values, name_count * sizeof *slots);
    struct arena scratch = {0};
    if (expression && expression_evaluate(expression, slots, &scratch, &value))
        field_fail(field, "%s", lull_error());
    value = spec->reading.status ? (struct value){0} : value_copy(value, &spec->problem.arena);
    arena_free(&scratch);
    return value;
}

struct value spec_constant(struct spec *spec, struct field field)
{
    return evaluate(spec, field, spec->problem.width + 1);
}

void spec_bind(const struct spec *spec, const double *point, struct value slots[EXPRESSION_SLOTS])
{
    size_t width = spec->problem.width;
    for (size_t i = 0; i < width; i++)
        slots[i] = parameter_value(&spec->problem.parameters[i], point[i]);
    slots[width] = spec->all_values[width];
    memset(slots + width + 1, 0, (EXPRESSION_SLOTS - width - 1) * sizeof *slots);
}

static const char *note_file(struct spec *spec, const char *path)
{
    struct spec_input *input = arena_take(&spec->problem.arena, 1, sizeof *input);
    *input = (struct spec_input){path, spec->inputs};
    spec->inputs = input;
    return path;
}

const char *spec_file(struct spec *spec, struct field field)
{
    const char *name = field_text(field), *slash = strrchr(spec->path, '/');
    int folder = slash ? (int)(slash - spec->path) + 1 : 0;
    const char *places[] = {
        arena_format(&spec->problem.arena, "%.*s%s", folder, spec->path, name),
        arena_format(&spec->problem.arena, "%.*s../%s", folder, spec->path, name),
        name,
    };
    for (size_t i = *name == '/' ? 2 : 0; i < LL_COUNT(places); i++)
        if (*name && !access(places[i], F_OK))
            return note_file(spec, places[i]);
    field_fail(field, "there is no file '%.200s' beside the spec", name);
    return name;
}

static bool has_type(struct value value, int type)
{
    if (type == TYPE_STRING || !value_is_number(value))
        return type == TYPE_STRING && value.type == VALUE_TEXT;
    double number = value_number(value);
    if (type == TYPE_FLOAT || type == TYPE_BOOL)
        return type == TYPE_FLOAT || number == 0 || number == 1;
    return number == floor(number) && fabs(number) < 0x1p53 && (type == TYPE_INT || number >= 0);
}

static const char *read_name(const struct spec *spec, struct field field)
{
    const char *name = field_text(field), *end = name;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    if (*end || !*name || isdigit((unsigned char)*name))
        field_fail(field, "'%.60s' must be letters, digits and '_', as a name in C", name);
    if (problem_find(&spec->problem, name, strlen(name)) >= 0)
        field_fail(field, "two parameters are called '%.60s'", name);
    return name;
}

/* The place of Default among the values. Published files have defaults that are not among them,
 * and defaults in a list; the first value stands in for those. */
static size_t default_place(struct field field, struct value values)
{
    struct value wanted = value_real(json_number_value(field.json) + json_is_true(field.json));
    if (json_is_string(field.json))
        wanted = (struct value){VALUE_TEXT, .text = json_string_value(field.json)};
    for (size_t i = 0; field.json && !json_is_array(field.json) && i < values.count; i++)
        if (value_equals(values.items[i], wanted))
            return i;
    return 0;
}

/* Numbers each label by its first place, so that the space drops repeats as it does of numbers. */
static void number_labels(const char *const *labels, size_t count, double *numbers)
{
    json_t *firsts = json_object();
    for (size_t i = 0; i < count; i++) {
        const json_t *first = json_object_get(firsts, labels[i]);
        numbers[i] = first ? json_number_value(first) : (double)i;
        if (!first)
            json_object_set_new_nocheck(firsts, labels[i], json_real(numbers[i]));
    }
    json_decref(firsts);
}

static void read_parameter(struct spec *spec, struct field field)
{
    static const enum parameter_type types[] = {PARAMETER_INTEGER, PARAMETER_INTEGER,
                                                PARAMETER_REAL, PARAMETER_BOOL, PARAMETER_TEXT};
    struct problem *problem = &spec->problem;
    field_check_spelling(field, (const char *[]){"Name", "Type", "Values", "Default", NULL});
    const char *name = read_name(spec, field_member(field, "Name"));
    int type = field_choice(field_member(field, "Type"), type_names);
    struct field list = field_member(field, "Values");
    struct value values = evaluate(spec, list, 0);
    if (!values.count)
        field_fail(list, "must give a list that is not empty, such as \"[1, 2, 4]\"");
    double *numbers = arena_take(&problem->arena, values.count, sizeof *numbers);
    const char **labels = arena_take(&problem->arena, values.count, sizeof *labels);
    for (size_t i = 0; i < values.count; i++) {
        if (!has_type(values.items[i], type))
            field_fail(list, "item %zu is not of the type %s", i, type_names[type]);
        else if (type == TYPE_STRING)
            labels[i] = values.items[i].text;
        else
            numbers[i] = value_number(values.items[i]);
    }
    if (!spec->reading.status && type == TYPE_STRING)
        number_labels(labels, values.count, numbers);
    if (!spec->reading.status &&
        lull_space_add_parameter(problem->space, type == TYPE_STRING ? LULL_LABELS : LULL_NUMBERS,
                                 numbers, values.count))
        field_fail(field, "%s", lull_error());
    if (spec->reading.status)
        return;
    size_t index = problem->width++;
    problem->parameters[index] = (struct parameter){name, types[type], labels};
    spec->names[index] = name;
    spec->all_values[index] = values.count == 1 ? values.items[0] : values;
    spec->defaults[index] = numbers[default_place(field_member(field, "Default"), values)];
}

static int is_allowed(void *context, const double *point)
{
    struct spec *spec = context;
    struct value slots[EXPRESSION_SLOTS], holds;
    struct arena arena = {0};
    bool allowed = true;
    spec_bind(spec, point, slots);
    for (size_t i = 0; allowed && i < spec->condition_count; i++) {
        int status = expression_evaluate(spec->conditions[i].expression, slots, &arena, &holds);
        if (status && !spec->condition_error)
            spec->condition_error =
                arena_format(&spec->problem.arena, "%s: %s at %s", spec->conditions[i].path,
                             lull_error(), point_text(&spec->problem, point, &arena));
        allowed = !status && value_is_true(holds);
    }
    arena_free(&arena);
    return allowed;
}

static void read_space(struct spec *spec, struct field space)
{
    field_check_spelling(space, (const char *[]){"TuningParameters", "Conditions", NULL});
    struct field parameters = field_member(space, "TuningParameters");
    struct field conditions = field_member(space, "Conditions");
    if (!field_count(parameters))
        field_fail(parameters, "must list at least one parameter");
    for (size_t i = 0; !spec->reading.status && i < field_count(parameters); i++)
        read_parameter(spec, field_item(parameters, i));

    size_t width = spec->problem.width;
    struct field size = field_member(spec->kernel, "ProblemSize");
    spec->names[width] = "ProblemSize";
    spec->names[width + 1] = "i";
    if (size.json)
        spec->all_values[width] = evaluate(spec, size, 0);

    spec->condition_count = field_count(conditions);
    spec->conditions =
        arena_take(&spec->problem.arena, spec->condition_count, sizeof *spec->conditions);
    for (size_t i = 0; i < spec->condition_count; i++) {
        struct field item = field_item(conditions, i);
        item = json_is_string(item.json) ? item : field_member(item, "Expression");
        spec->conditions[i] =
            (struct condition){item.path, field_expression(item, spec->names, width + 1)};
    }
    if (spec->condition_count)
        lull_space_constrain(spec->problem.space, is_allowed, spec);
}

static void read_budget(struct lull_tune_options *budget, struct field list)
{
    static const char *const types[] = {"TuningDuration", "ConfigurationCount",
                                        "ConfigurationFraction", NULL};
    for (size_t i = 0; i < field_count(list); i++) {
        int type = field_choice(field_member(field_item(list, i), "Type"), types);
        struct field value = field_member(field_item(list, i), "BudgetValue");
        if (type == 0)
            budget->duration_ns = (int64_t)(field_number(value, 1e-3, 1e9) * LL_S);
        else if (type == 1)
            budget->evaluations = (uint64_t)field_number(value, 1, LULL_TUNE_MAX_EVALUATIONS);
        else
            budget->share = field_number(value, 1e-18, 1);
    }
}

static void read_general(struct spec *spec, struct field general)
{
    struct field file = field_member(general, "OutputFile");
    if (!file.json)
        return;
    const char *name = field_text(file), *dot = strrchr(name, '.');
    spec->output_file = dot && !strcasecmp(dot, ".json")
                            ? name
                            : arena_format(&spec->problem.arena, "%s.json", name);
}

static uint64_t hash_json(uint64_t hash, const json_t *json)
{
    char *text = json_dumps(json, JSON_COMPACT | JSON_SORT_KEYS);
    hash = ll_hash_text(hash, text ? text : "");
    free(text);
    return hash;
}

static int parse(struct spec *spec)
{
    char *text;
    json_error_t error;
    int status = textfile_read(spec->path, LARGEST_SPEC, &text);
    if (status)
        return status;
    spec->root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    free(text);
    if (!spec->root)
        return ll_fail(EINVAL, "line %d, column %d: not JSON: %s", error.line, error.column,
                       error.text);
    return lull_space_create(&spec->problem.space);
}

int spec_read(const char *path, struct spec *spec)
{
    spec->path = spec->problem.title = path;
    spec->reading.arena = &spec->problem.arena;
    int status = parse(spec);
    if (status)
        return status;
    struct field root = {&spec->reading, "", spec->root};
    field_check_spelling(root, (const char *[]){"ConfigurationSpace", "KernelSpecification",
                                                "Budget", "General", NULL});
    struct field space = field_member(root, "ConfigurationSpace");
    spec->kernel = field_member(root, "KernelSpecification");
    read_space(spec, space);
    read_budget(&spec->budget, field_member(root, "Budget"));
    read_general(spec, field_member(root, "General"));
    spec->language = field_choice(field_member(spec->kernel, "Language"),
                                  (const char *[]){"CUDA", "OpenCL", "Command", NULL});
    spec->identity = hash_json(hash_json(0, space.json), spec->kernel.json);
    return spec->reading.status;
}

void spec_free(struct spec *spec)
{
    json_decref(spec->root);
    problem_free(&spec->problem);
}

int spec_find_reference(const struct spec *spec, const struct lull_tune_options *options,
                        double *point)
{
    const struct lull_space *space = spec->problem.space;
    struct ll_point_set deck = {.width = space->width};
    struct lull_sample sample = {.outcome = LULL_FAILED_TO_RUN};
    uint16_t places[LULL_TUNE_MAX_PARAMETERS];
    struct ll_space_size size;
    int status = 0;
    memcpy(point, spec->defaults, space->width * sizeof *point);
    if (ll_space_places(space, point, places) && ll_space_allows(space, places)) {
        sample = (struct lull_sample){.size = sizeof sample};
        status = options->measure(options->context, point, &sample);
    }
    if (!status && sample.outcome)
        status = ll_space_shuffle(space, 0, &deck, &size);
    for (size_t i = 0; !status && sample.outcome && i < deck.count && i < REFERENCE_TRIES; i++) {
        ll_space_values(space, ll_point_set_at(&deck, i), point);
        sample = (struct lull_sample){.size = sizeof sample};
        status = options->measure(options->context, point, &sample);
    }
    ll_point_set_free(&deck);
    if (!status && sample.outcome)
        return ll_fail(ENOENT,
                       "found no point that works, to take the right output from; give each "
                       "parameter a Default that does. The last %s: %s",
                       outcome_names[sample.outcome].words, sample.reason);
    return status;
}
