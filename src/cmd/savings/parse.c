/* Reading one line of a ledger. */
#include "cmd/savings/parse.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/common/names.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_SECONDS 1e11
#define LAST_START INT64_C(253402128000) /* in the year 9999 */

enum kind { ID, NUMBER, SECONDS, TEXT, ANSWER };

#define FIELD(name, member, kind, most)                             \
    {                                                               \
        name, offsetof(struct ll_ledger_record, member), kind, most \
    }
/* In the order in which they are written. */
static const struct field {
    const char *name;
    size_t offset;
    enum kind kind;
    int64_t most;
} fields[] = {
    FIELD("id", id, ID, 0),
    FIELD("launch", launch, ID, 0),
    FIELD("start", start, NUMBER, LAST_START),
    FIELD("uid", uid, NUMBER, UINT32_MAX),
    FIELD("host", host, TEXT, 0),
    FIELD("job", job, TEXT, 0),
    FIELD("program", program, TEXT, 0),
    FIELD("runtimes", runtimes, TEXT, 0),
    FIELD("processes", processes, NUMBER, INT32_MAX),
    FIELD("wall_s", wall, SECONDS, 0),
    FIELD("cpu_s", cpu, SECONDS, 0),
    FIELD("saved_s", saved, SECONDS, 0),
    FIELD("spun_s", spun, SECONDS, 0),
    FIELD("passed", passed, NUMBER, INT64_MAX),
    FIELD("ended", ended, ANSWER, 0),
};

static bool read_text(const char *value, char text[LL_RECORD_TEXT])
{
    size_t used = 0;
    for (; *value && used + 1 < LL_RECORD_TEXT; value++) {
        char c = *value;
        if (c == '%') {
            if (!isxdigit((unsigned char)value[1]) || !isxdigit((unsigned char)value[2]))
                return false;
            c = (char)strtol((char[]){value[1], value[2], 0}, NULL, 16);
            value += 2;
        }
        text[used++] = c;
    }
    text[used] = '\0';
    ll_make_printable(text);
    return !*value;
}

static bool read_value(const struct field *field, const char *value, void *member)
{
    char *end;
    double seconds;
    const char *rest;
    switch (field->kind) {
    case ID:
        *(uint64_t *)member = strtoull(value, &end, 16);
        return end > value && !*end;
    case NUMBER:
        return ll_parse_integer(value, 0, field->most, member);
    case SECONDS:
        if (!(rest = ll_parse_decimal(value, &seconds)) || *rest || seconds > MOST_SECONDS)
            return false;
        *(int64_t *)member = (int64_t)(seconds * 1000 + 0.5); // NOLINT(*-roundings): >= 0
        return true;
    case TEXT:
        return read_text(value, member);
    case ANSWER:
        *(bool *)member = !strcmp(value, "yes");
        return *(bool *)member || !strcmp(value, "no");
    }
    return false;
}

static const char *fault_in(const struct field *field, const char *what)
{
    static char text[64];
    snprintf(text, sizeof text, "its %s %s", field->name, what);
    return text;
}

/* Tries `likely` first. Returns the count of fields if there is no such one. */
static size_t find_field(const char *name, size_t likely)
{
    for (size_t i = 0; i < LL_COUNT(fields); i++)
        if (!strcmp(name, fields[(likely + i) % LL_COUNT(fields)].name))
            return (likely + i) % LL_COUNT(fields);
    return LL_COUNT(fields);
}

const char *savings_parse(char *line, struct ll_ledger_record *record)
{
    char *rest, *word = strtok_r(line, " \t", &rest);
    int64_t version;
    if (!word || strncmp(word, LL_RECORD_MARK, strlen(LL_RECORD_MARK)) != 0 ||
        !ll_parse_integer(word + strlen(LL_RECORD_MARK), 1, INT32_MAX, &version))
        return "it is no ledger record";
    if (version > LL_RECORD_VERSION)
        return "a later release of Lull wrote it";
    uint32_t seen = 0;
    for (size_t i = 0; (word = strtok_r(NULL, " \t", &rest)); i++) {
        char *value = strchr(word, '=');
        if (!value)
            return "a word in it is not NAME=VALUE";
        *value++ = '\0';
        if ((i = find_field(word, i)) == LL_COUNT(fields))
            continue; /* A later release may add fields. */
        if (seen >> i & 1)
            return fault_in(&fields[i], "stands twice");
        if (!read_value(&fields[i], value, (char *)record + fields[i].offset))
            return fault_in(&fields[i], "is not valid");
        seen |= 1U << i;
    }
    size_t missing = (size_t)__builtin_ctz(~seen);
    return missing < LL_COUNT(fields) ? fault_in(&fields[missing], "is missing") : NULL;
}
