/* Reading a step from its line. */
#include "step.h"

#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUOTED(word) #word,
#define WORDS(name, LIST)                                    \
    {                                                        \
#name, offsetof(struct step, name), (const char *[]) \
        {                                                    \
            LIST(QUOTED) NULL                                \
        }                                                    \
    }
#define NUMBER(name)                             \
    {                                            \
#name, offsetof(struct step, name), NULL \
    }

static const struct field {
    const char *name;
    size_t offset;
    const char **words;
} FIELDS[] = {
    WORDS(call, CALLS),
    WORDS(loop, LOOPS),
    WORDS(between, BETWEENS),
    WORDS(send, SENDS),
    WORDS(receive, RECEIVES),
    WORDS(type, TYPES),
    WORDS(thinker, THINKERS),
    WORDS(rest, RESTS),
    WORDS(error, ERRORS),
    WORDS(handler, HANDLERS),
    NUMBER(bytes),
    NUMBER(think_us),
    NUMBER(threads),
    NUMBER(repeat),
};

/* Negative if the field has no such value. */
static int value_of(const struct field *field, const char *text)
{
    if (!field->words) {
        char *end;
        long number = strtol(text, &end, 10);
        return *end || number > INT_MAX ? -1 : (int)number;
    }
    for (int i = 0; field->words[i]; i++)
        if (!strcmp(field->words[i], text))
            return i;
    return -1;
}

static bool set_field(struct step *step, const char *pair)
{
    for (const struct field *field = FIELDS; field < FIELDS + sizeof FIELDS / sizeof *FIELDS;
         field++) {
        size_t length = strlen(field->name);
        if (!strncmp(pair, field->name, length) && pair[length] == '=')
            return (*(int *)((char *)step + field->offset) = value_of(field, pair + length + 1)) >=
                   0;
    }
    return false;
}

struct step parse_step(char *line)
{
    struct step step = {.threads = 1, .repeat = 1};
    for (char *pair = strtok(line, " \n"); pair; pair = strtok(NULL, " \n"))
        if (!set_field(&step, pair)) {
            fprintf(stderr, "player: a step cannot have %s\n", pair);
            exit(2);
        }
    return step;
}
