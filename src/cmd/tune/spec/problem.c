/* Named parameters, and their values as text and JSON. */
#include "cmd/tune/spec/problem.h"

#include "cmd/common/json_text.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>

const struct outcome_names outcome_names[] = {
    [LULL_MEASURED] = {"correct", "measured"},
    [LULL_FAILED_TO_BUILD] = {"compile", "failed to build"},
    [LULL_FAILED_TO_RUN] = {"runtime", "failed to run"},
    [LULL_TIMED_OUT] = {"timeout", "timed out"},
    [LULL_WRONG_OUTPUT] = {"correctness", "gave wrong output"},
};

void problem_free(struct problem *problem)
{
    lull_space_destroy(problem->space);
    arena_free(&problem->arena);
}

int problem_find(const struct problem *problem, const char *name, size_t length)
{
    for (size_t i = 0; i < problem->width; i++) {
        const char *known = problem->parameters[i].name;
        if (!strncmp(known, name, length) && !known[length])
            return (int)i;
    }
    return -1;
}

struct value parameter_value(const struct parameter *parameter, double value)
{
    if (parameter->type == PARAMETER_TEXT)
        return (struct value){VALUE_TEXT, .text = parameter->labels[(size_t)value]};
    return parameter->type == PARAMETER_REAL ? value_real(value) : value_integer((int64_t)value);
}

const char *parameter_text(const struct parameter *parameter, double value, struct arena *arena)
{
    if (parameter->type == PARAMETER_TEXT)
        return parameter->labels[(size_t)value];
    if (parameter->type != PARAMETER_REAL)
        return arena_format(arena, "%lld", (long long)value);
    const char *text = arena_format(arena, "%.15g", value);
    if (strtod(text, NULL) != value)
        text = arena_format(arena, "%.17g", value);
    /* Without a point, C would divide by it as by an integer. */
    return strpbrk(text, ".e") ? text : arena_format(arena, "%s.0", text);
}

const char *printable(const char *text, struct arena *arena)
{
    char *copy = arena_format(arena, "%s", text);
    for (char *at = copy; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = '?';
    return copy;
}

const char *point_text(const struct problem *problem, const double *point, struct arena *arena)
{
    const char *text = "";
    for (size_t i = 0; i < problem->width; i++)
        text = arena_format(arena, "%s%s%s=%s", text, i ? " " : "", problem->parameters[i].name,
                            parameter_text(&problem->parameters[i], point[i], arena));
    return printable(text, arena);
}

json_t *point_json(const struct problem *problem, const double *point)
{
    json_t *object = json_object();
    for (size_t i = 0; i < problem->width; i++) {
        const struct parameter *parameter = &problem->parameters[i];
        struct value value = parameter_value(parameter, point[i]);
        json_t *name = ll_json_text(parameter->name);
        json_object_set_new(object, json_string_value(name),
                            parameter->type == PARAMETER_BOOL ? json_boolean(value.integer)
                            : value.type == VALUE_TEXT        ? ll_json_text(value.text)
                            : value.type == VALUE_REAL        ? json_real(value.real)
                                                              : json_integer(value.integer));
        json_decref(name);
    }
    return object;
}

int sample_fail(struct lull_sample *sample, enum lull_outcome outcome, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(sample->reason, sizeof sample->reason, format, args);
    va_end(args);
    sample->reason[strcspn(sample->reason, "\r\n")] = '\0';
    sample->outcome = outcome;
    return 0;
}
