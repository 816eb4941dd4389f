/* `lull bench threads`. */
#include "cmd/common/cli.h"

#include "base/text.h"
#include "cmd/bench/threads_bench.h"
#include "cmd/common/json.h"

#include <lull/lull.h>
#include <string.h>

enum { CC, CASES, CORES, RUNS, JSON };
static const struct cli_option options[] = {
    [CC] = {"cc", "PROGRAM", "the C compiler, which chooses the OpenMP (default: cc)"},
    [CASES] = {"cases", "A,B,...", "some of alone, two, four and burst"},
    [CORES] = {"cores", "N", "cores to run on (default: 2)"},
    [RUNS] = {"runs", "N", "rounds of runs for each case (default: 3)"},
    [JSON] = {"json", NULL, "print JSON"},
    {0},
};
static const char usage[] =
    "Usage: lull bench threads [OPTION...]\n\n"
    "Compiles a small OpenMP program and runs it alone, as two and four copies, and in bursts:\n"
    "as it is, with OMP_WAIT_POLICY=passive, and with Lull. Prints medians, and fails if a run\n"
    "changes the program's sum.\n";

static const char *const ways[WAY_COUNT] = {"stock", "passive", "lull"};

static unsigned choose_cases(const struct cli_parser *parser)
{
    unsigned chosen = 0;
    for (char *list = (char *)parser->value, *name; (name = strsep(&list, ","));) {
        int i = 0;
        while (i < THREADS_CASE_COUNT && !ll_same_name(ll_trim(name), threads_cases[i].name))
            i++;
        if (i == THREADS_CASE_COUNT)
            cli_bad_usage(parser, "there is no case '%.60s'", name);
        chosen |= 1U << i;
    }
    return chosen;
}

static void print_heading(const struct threads_bench *bench)
{
    printf("cores: %d; rounds of runs: %d\n%13s %32s %32s\n%-6s %6s", bench->cores, bench->runs, "",
           "wall time", "CPU time", "case", "copies");
    for (int column = 0; column < 2 * WAY_COUNT; column++)
        printf(" %10s", ways[column % WAY_COUNT]);
    putchar('\n');
}

static void print_row(const struct threads_case *test, const struct threads_figures *figures)
{
    printf("%-6s %6d", test->name, test->copies);
    for (int column = 0; column < 2 * WAY_COUNT; column++) {
        const double *seconds = column < WAY_COUNT ? figures->wall : figures->cpu;
        printf(" %10s", ll_time_label((int64_t)(seconds[column % WAY_COUNT] * LL_S)).text);
    }
    putchar('\n');
    fflush(stdout);
}

static json_t *row_json(const struct threads_case *test, const struct threads_figures *figures)
{
    json_t *row = json_pack("{ss si}", "name", test->name, "copies", test->copies);
    for (int way = 0; way < WAY_COUNT; way++)
        json_object_set_new(
            row, ways[way],
            json_pack("{sf sf}", "wall_s", figures->wall[way], "cpu_s", figures->cpu[way]));
    return row;
}

static int measure(struct threads_bench *bench, unsigned chosen, json_t *rows)
{
    int status = threads_bench_open(bench);
    if (status)
        return status;
    if (!rows)
        print_heading(bench);
    for (int i = 0; i < THREADS_CASE_COUNT; i++) {
        struct threads_figures figures;
        if (!(chosen >> i & 1))
            continue;
        if ((status = threads_bench_measure(bench, &threads_cases[i], &figures)))
            break;
        if (rows)
            json_array_append_new(rows, row_json(&threads_cases[i], &figures));
        else
            print_row(&threads_cases[i], &figures);
    }
    threads_bench_close(bench);
    return status;
}

int cli_bench_threads(char **args)
{
    struct cli_parser parser = {
        .command = "bench threads", .usage = usage, .options = options, .args = args};
    struct threads_bench bench = {.cc = "cc", .cores = 2, .runs = 3};
    unsigned chosen = ~0U;
    bool json = false;
    for (int index; (index = cli_next_option(&parser)) != CLI_END;) {
        if (index == CC)
            bench.cc = parser.value;
        else if (index == CASES)
            chosen = choose_cases(&parser);
        else if (index == CORES)
            bench.cores = (int)cli_integer(&parser, index, 1, 1024);
        else if (index == RUNS)
            bench.runs = (int)cli_integer(&parser, index, 1, THREADS_MOST_RUNS);
        else
            json = true;
    }
    if (lull_check_settings())
        cli_bad_usage(&parser, "%s", lull_error());
    json_t *rows = json ? json_array() : NULL;
    if (measure(&bench, chosen, rows)) {
        json_decref(rows);
        return cli_error(CLI_FAILED, "%s", lull_error());
    }
    return json ? cli_json_print(json_pack("{si si si so}", "format", 1, "cores", bench.cores,
                                           "runs", bench.runs, "cases", rows))
                : 0;
}
