/* The subcommands of `lull`, and the option parsing that they share. */
#ifndef LULL_CMD_COMMON_CLI_H
#define LULL_CMD_COMMON_CLI_H

#include "base/clock.h"

#include <stdbool.h>
#include <stdint.h>

enum { CLI_FAILED = 1, CLI_BAD_USAGE = 2 };

/* Each takes the arguments after its name, ended by NULL, and returns the exit status. */
int cli_run(char **args);
int cli_set(char **args);
int cli_top(char **args);
int cli_report(char **args);
int cli_savings(char **args);
int cli_doctor(char **args);
int cli_compare(char **args);
int cli_tune(char **args);
int cli_bench(char **args);
int cli_bench_wait(char **args);
int cli_bench_mpi(char **args);
int cli_bench_threads(char **args);
int cli_bench_atomics(char **args);

void cli_print_version(void);

/* Flushes standard output, and returns the exit status for how that went. */
int cli_flush(void);

/* Prints "lull: " and the message on standard error, and returns `status`. */
int cli_error(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

struct cli_option {
    const char *name;  /* without the dashes */
    const char *value; /* what its value is called in the help; NULL if it takes none */
    const char *help;
};

struct cli_parser {
    const char *command;              /* as in "bench wait" */
    const char *usage;                /* the help above the options */
    const struct cli_option *options; /* ended by a row without a name */
    char **args;                      /* those not yet taken */
    int bad_usage;                    /* the exit status for it, if not CLI_BAD_USAGE */
    bool switches;                    /* an option without a value may still be given "=VALUE" */
    bool ended;                       /* "--" has been seen */
    const char *value;                /* of the option just taken; NULL if it has none */
};
enum { CLI_END = -1, CLI_OPERAND = -2 };

/* Takes the next option and returns its index; or leaves an operand at args[0]; or finds the end.
 * Exits after --help and --version, and on bad usage. */
int cli_next(struct cli_parser *parser);

/* The same for a command that takes no operand. */
int cli_next_option(struct cli_parser *parser);

/* Prints the message with a pointer to the help, and exits. */
_Noreturn void cli_bad_usage(const struct cli_parser *parser, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The value of option `index` as a whole number in a range, or as a time; exits if it is not. */
int64_t cli_integer(const struct cli_parser *parser, int index, int64_t low, int64_t high);
int64_t cli_time(const struct cli_parser *parser, int index, const char *text, int64_t low,
                 int64_t high);
#define CLI_LONGEST_TIME (1000000 * LL_S)

#endif
