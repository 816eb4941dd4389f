/* Evaluates each line of standard input, and prints its value as JSON, or "error: CAUSE". */
#include "cmd/tune/spec/expression.h"

#include <lull/lull.h>
#include <stdio.h>
#include <stdlib.h>

static void print(struct value value)
{
    if (value.type == VALUE_INTEGER) {
        printf("%lld", (long long)value.integer);
    } else if (value.type == VALUE_REAL) {
        printf("%.17e", value.real);
    } else if (value.type == VALUE_TEXT) {
        printf("\"%s\"", value.text);
    } else {
        putchar('[');
        for (size_t i = 0; i < value.count; i++) {
            fputs(i ? "," : "", stdout);
            print(value.items[i]);
        }
        putchar(']');
    }
}

int main(void)
{
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, stdin) > 0; putchar('\n')) {
        struct arena arena = {0};
        struct value slots[EXPRESSION_SLOTS] = {0}, value;
        const struct expression *expression;
        if (expression_parse(line, NULL, 0, &arena, &expression) ||
            expression_evaluate(expression, slots, &arena, &value))
            printf("error: %s", lull_error());
        else
            print(value);
        arena_free(&arena);
    }
    free(line);
    return 0;
}
