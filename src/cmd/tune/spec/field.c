/* A place in a spec, which errors name. */
#include "cmd/tune/spec/field.h"

#include "base/error.h"
#include "base/text.h"

#include <lull/lull.h>
#include <stdarg.h>
#include <string.h>

void field_fail(struct field field, const char *format, ...)
{
    char message[400];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    if (!field.reading->status)
        field.reading->status =
            ll_fail(EINVAL, "%s%s%s", field.path, *field.path ? ": " : "", message);
}

static bool require(struct field field, bool fits, const char *kind)
{
    if (!fits)
        field_fail(field, field.json ? "must be %s" : "is missing; it must be %s", kind);
    return fits;
}

struct field field_member(struct field object, const char *name)
{
    struct field member = {
        object.reading,
        arena_format(object.reading->arena, "%s%s%s", object.path, *object.path ? "." : "", name),
        json_object_get(object.json, name),
    };
    require(object, !object.json || json_is_object(object.json), "an object");
    const char *key;
    json_t *value;
    json_object_foreach(object.json, key, value)
    {
        if (!member.json && ll_same_name(key, name))
            member.json = value;
    }
    member.json = json_is_null(member.json) ? NULL : member.json;
    return member;
}

void field_check_spelling(struct field object, const char *const *names)
{
    const char *key;
    json_t *value;
    json_object_foreach(object.json, key, value)
    {
        struct ll_suggestion near = {.typed = key};
        bool known = false;
        for (const char *const *name = names; *name; name++) {
            known |= ll_same_name(key, *name);
            ll_suggest(&near, *name);
        }
        if (!known && near.best && !object.reading->status)
            field_fail(field_member(object, key), "unknown field; did you mean '%s'?", near.best);
    }
}

size_t field_count(struct field list)
{
    require(list, !list.json || json_is_array(list.json), "a list");
    return json_array_size(list.json);
}

struct field field_item(struct field list, size_t index)
{
    return (struct field){list.reading,
                          arena_format(list.reading->arena, "%s[%zu]", list.path, index),
                          json_array_get(list.json, index)};
}

const char *field_text(struct field field)
{
    return require(field, json_is_string(field.json), "a string") ? json_string_value(field.json)
                                                                  : "";
}

double field_number(struct field field, double low, double high)
{
    double number = json_number_value(field.json);
    const char *kind = arena_format(field.reading->arena, "a number from %g to %g", low, high);
    return require(field, json_is_number(field.json) && number >= low && number <= high, kind)
               ? number
               : low;
}

int field_choice(struct field field, const char *const *choices)
{
    const char *text = json_string_value(field.json), *kind = "one of";
    for (int i = 0; choices[i]; i++) {
        if (text && ll_same_name(text, choices[i]))
            return i;
        kind = arena_format(field.reading->arena, "%s%s %s", kind, i ? "," : "", choices[i]);
    }
    require(field, false,
            text ? arena_format(field.reading->arena, "%s, not '%.40s'", kind, text) : kind);
    return 0;
}

const char **field_texts(struct field list)
{
    size_t count = field_count(list);
    const char **texts = arena_take(list.reading->arena, count + 1, sizeof *texts);
    for (size_t i = 0; i < count; i++)
        texts[i] = field_text(field_item(list, i));
    return texts;
}

const struct expression *field_expression(struct field field, const char *const *names,
                                          size_t count)
{
    if (!require(field, field.json && !json_is_object(field.json), "an expression") ||
        field.reading->status)
        return NULL;
    char *dump = json_is_string(field.json) ? NULL : json_dumps(field.json, JSON_ENCODE_ANY);
    const struct expression *expression;
    if (expression_parse(dump ? dump : field_text(field), names, count, field.reading->arena,
                         &expression))
        field_fail(field, "%s", lull_error());
    free(dump);
    return field.reading->status ? NULL : expression;
}
