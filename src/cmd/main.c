/* `lull`: picks the subcommand. */
#include "cmd/common/cli.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int (*main)(char **args);
    const char *help;
} commands[] = {
    {"run", cli_run, "run a GPU, MPI, OpenSHMEM or OpenMP program so that it waits cheaply"},
    {"set", cli_set, "change the settings of a program that is running"},
    {"top", cli_top, "show where each rank of a running job waits, and for whom"},
    {"report", cli_report, "say where a recorded run's time went"},
    {"savings", cli_savings, "add up the CPU time that a ledger's jobs saved"},
    {"doctor", cli_doctor, "find what on this host slows GPU and MPI programs"},
    {"compare", cli_compare, "say whether one command is slower than another"},
    {"tune", cli_tune, "find the fastest parameters of a kernel or a command"},
    {"bench", cli_bench, "measure ways of waiting, and remote atomics, on this machine"},
};

static void print_help(FILE *out)
{
    fputs("Usage: lull COMMAND [ARGUMENT...]\n\nCommands:\n", out);
    for (size_t i = 0; i < LL_COUNT(commands); i++)
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].help);
    fputs("\n'lull COMMAND --help' says more; 'lull --version' prints the version.\n", out);
}

static int dispatch(char **args)
{
    const char *name = args[0];
    if (!name) {
        print_help(stderr);
        return CLI_BAD_USAGE;
    }
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_help(stdout);
        return 0;
    }
    if (!strcmp(name, "--version")) {
        cli_print_version();
        return 0;
    }
    struct ll_suggestion near = {.typed = name};
    for (size_t i = 0; i < LL_COUNT(commands); i++) {
        if (!strcmp(name, commands[i].name))
            return commands[i].main(args + 1);
        ll_suggest(&near, commands[i].name);
    }
    if (near.best)
        return cli_error(CLI_BAD_USAGE, "unknown command '%s'; did you mean '%s'?", name,
                         near.best);
    return cli_error(CLI_BAD_USAGE, "unknown command '%.60s'; 'lull --help' lists them", name);
}

int main(int argc, char **argv)
{
    int status = dispatch(argv + (argc > 0));
    return status ? status : cli_flush();
}
