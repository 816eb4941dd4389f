/* Option parsing, help and error messages for every subcommand. */
#include "cli/cli.h"

#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int cli_error(int status, const char *format, ...)
{
    char message[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fprintf(stderr, "lull: %s\n", message);
    return status;
}

void cli_bad_usage(const struct cli_parser *parser, const char *format, ...)
{
    char message[768];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    exit(cli_error(parser->bad_usage ? parser->bad_usage : CLI_BAD_USAGE,
                   "%s\nTry 'lull %s --help'.", message, parser->command));
}

static void print_help(const struct cli_parser *parser)
{
    printf("%s\nOptions:\n", parser->usage);
    for (const struct cli_option *option = parser->options; option->name; option++) {
        char left[64];
        snprintf(left, sizeof left, "--%s %s", option->name, option->value ? option->value : "");
        printf("  %-24s ", left);
        for (const char *c = option->help; *c; c++)
            printf(*c == '\n' ? "\n%27c" : "%c", *c == '\n' ? ' ' : *c);
        putchar('\n');
    }
    printf("  %-24s print this help\n", "--help");
}

static int find(const struct cli_parser *parser, const char *argument)
{
    char name[64];
    const char *start = argument + strspn(argument, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    if (!strcmp(name, "help") || !strcmp(argument, "-h")) {
        print_help(parser);
        exit(0);
    }
    struct ll_suggestion near = {.typed = name};
    for (int i = 0; parser->options[i].name; i++) {
        if (ll_same_name(name, parser->options[i].name))
            return i;
        ll_suggest(&near, parser->options[i].name);
    }
    if (near.best)
        cli_bad_usage(parser, "unknown option '%.60s'; did you mean '--%s'?", argument, near.best);
    cli_bad_usage(parser, "unknown option '%.60s'", argument);
}

int cli_next(struct cli_parser *parser)
{
    if (*parser->args && !parser->ended && !strcmp(*parser->args, "--")) {
        parser->ended = true;
        parser->args++;
    }
    const char *argument = *parser->args;
    if (!argument)
        return CLI_END;
    if (parser->ended || argument[0] != '-' || !argument[1])
        return CLI_OPERAND;
    parser->args++;
    int index = find(parser, argument);
    const struct cli_option *option = &parser->options[index];
    const char *equals = strchr(argument, '=');
    parser->value = equals ? equals + 1 : NULL;
    if (option->value && !equals) {
        if (!*parser->args || !strcmp(*parser->args, "--"))
            cli_bad_usage(parser, "--%s needs a value: %s", option->name, option->value);
        parser->value = *parser->args++;
    }
    return index;
}

int64_t cli_integer(const struct cli_parser *parser, int index, int64_t low, int64_t high)
{
    int64_t value;
    if (!ll_parse_integer(parser->value, low, high, &value))
        cli_bad_usage(parser, "--%s must be a whole number from %lld to %lld, not '%.60s'",
                      parser->options[index].name, (long long)low, (long long)high, parser->value);
    return value;
}

int64_t cli_time(const struct cli_parser *parser, int index, const char *text, int64_t low,
                 int64_t high)
{
    int64_t value;
    if (!ll_parse_time(text, &value) || value < low || value > high)
        cli_bad_usage(parser, "--%s must be a time from %s to %s, with its unit, not '%.60s'",
                      parser->options[index].name, ll_time_label(low).text,
                      ll_time_label(high).text, text);
    return value;
}
