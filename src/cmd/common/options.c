/* Option parsing, help and error messages for every subcommand. */
#include "cmd/common/cli.h"

#include "base/text.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <lull/lull.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_WIDTH = 24 };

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

int cli_flush(void)
{
    if (!fflush(stdout) && !ferror(stdout))
        return 0;
    clearerr(stdout);
    return cli_error(CLI_FAILED, "cannot write the output: %s", strerror(errno));
}

void cli_print_version(void)
{
    printf("lull %s\n", lull_version());
}

static void print_help(const struct cli_parser *parser)
{
    printf("%s\nOptions:\n", parser->usage);
    for (const struct cli_option *option = parser->options; option->name; option++) {
        char left[64];
        snprintf(left, sizeof left, "--%s %s", option->name, option->value ? option->value : "");
        printf("  %-*s ", NAME_WIDTH, left);
        for (const char *c = option->help; *c; c++)
            printf("%c%*s", *c, *c == '\n' ? 2 + NAME_WIDTH + 1 : 0, "");
        putchar('\n');
    }
    printf("  %-*s print this help\n", NAME_WIDTH, "--help");
    printf("  %-*s print the version\n", NAME_WIDTH, "--version");
}

static _Noreturn void refuse_option(const struct cli_parser *parser, const char *argument)
{
    char name[64];
    const char *start = argument + strspn(argument, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    struct ll_suggestion near = {.typed = name};
    for (const struct cli_option *option = parser->options; option->name; option++)
        ll_suggest(&near, option->name);
    if (near.best)
        cli_bad_usage(parser, "unknown option '%.60s'; did you mean '--%s'?", argument, near.best);
    cli_bad_usage(parser, "unknown option '%.60s'", argument);
}

/* Reads the option at the front of the arguments, and returns its index. */
static int take_option(struct cli_parser *parser)
{
    enum { HELP = 'h', VERSION = 'V', LISTED = 256, MOST_OPTIONS = 62 };
    struct option table[MOST_OPTIONS + 3] = {{"help", no_argument, NULL, HELP},
                                             {"version", no_argument, NULL, VERSION}};
    for (int i = 0; parser->options[i].name; i++) {
        assert(i < MOST_OPTIONS);
        int takes = parser->options[i].value ? required_argument : optional_argument;
        table[2 + i] = (struct option){parser->options[i].name, takes, NULL, LISTED + i};
    }
    char **args = parser->args, *value = args[1] && strcmp(args[1], "--") != 0 ? args[1] : NULL;
    optind = 0;
    int found =
        getopt_long(value ? 3 : 2, (char *[]){"lull", args[0], value, NULL}, "+:h", table, NULL);
    if (found == HELP || found == VERSION) {
        found == HELP ? print_help(parser) : cli_print_version();
        exit(cli_flush());
    }
    int index = (found == ':' ? optopt : found) - LISTED;
    /* An abbreviation would break when a later release adds an option that begins alike. */
    if (index < 0 || strcspn(args[0] + 2, "=") != strlen(parser->options[index].name))
        refuse_option(parser, args[0]);
    const struct cli_option *option = &parser->options[index];
    if (found == ':')
        cli_bad_usage(parser, "--%s needs a value: %s", option->name, option->value);
    if (!option->value && optarg && !parser->switches)
        cli_bad_usage(parser, "--%s takes no value", option->name);
    parser->value = optarg;
    parser->args += optind - 1;
    return index;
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
    return parser->ended || argument[0] != '-' || !argument[1] ? CLI_OPERAND : take_option(parser);
}

int cli_next_option(struct cli_parser *parser)
{
    int index = cli_next(parser);
    if (index == CLI_OPERAND)
        cli_bad_usage(parser, "unexpected argument '%.60s'", *parser->args);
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
