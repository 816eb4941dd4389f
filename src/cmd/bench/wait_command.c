/* `lull bench wait`. */
#include "cmd/common/cli.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/bench/wait_bench.h"
#include "cmd/common/json.h"

#include <lull/lull.h>
#include <string.h>

enum { API, CASES, RUNS, TURN, JSON, MOST_CASES = 32 };
#define DEFAULT_CASES "20us,200us,2ms,45ms,1s,20us+200us+2ms+10ms,shared:4.5ms"
#define SHARED "shared:"
static const struct cli_option options[] = {
    [API] = {"api", "cuda|opencl", "measure this one only (default: each that works)"},
    [CASES] = {"cases", "A,B,...",
               "kernel lengths; A+B mixes them, and " SHARED "A shares a core with\n"
               "a CPU worker (default:\n" DEFAULT_CASES ")"},
    [RUNS] = {"runs", "N", "turns that each way gets (default: 5)"},
    [TURN] = {"turn", "TIME", "the length of a turn (default: 250ms)"},
    [JSON] = {"json", NULL, "print JSON"},
    {0},
};
static const char usage[] =
    "Usage: lull bench wait [OPTION...]\n\n"
    "Runs a loop of launch and wait, and compares these ways of waiting in interleaved turns:\n"
    "  stock     the runtime's own wait\n"
    "  lull      the same program under 'lull run'\n"
    "  blocking  a blocking event, as hashcat waits (CUDA only)\n"
    "  john      sleeping for 97.6% of a known length of 1 ms or more, as John the Ripper waits\n";

struct plan {
    const char *api;
    struct wait_case cases[MOST_CASES];
    char names[MOST_CASES][64];
    int count, runs;
    int64_t turn;
};

static void parse_cases(const struct cli_parser *parser, char *list, struct plan *plan)
{
    plan->count = 0;
    for (char *text; (text = strsep(&list, ",")); plan->count++) {
        if (plan->count == MOST_CASES)
            cli_bad_usage(parser, "--cases takes at most %d cases", MOST_CASES);
        text = ll_trim(text);
        snprintf(plan->names[plan->count], sizeof *plan->names, "%s", text);
        struct wait_case *test = &plan->cases[plan->count];
        *test = (struct wait_case){.shares_core = !strncmp(text, SHARED, strlen(SHARED))};
        text += test->shares_core ? strlen(SHARED) : 0;
        for (char *length; (length = strsep(&text, "+"));) {
            if (test->length_count == WAIT_MOST_LENGTHS)
                cli_bad_usage(parser, "a case mixes at most %d lengths", WAIT_MOST_LENGTHS);
            test->lengths[test->length_count++] =
                cli_time(parser, CASES, ll_trim(length), LL_US, 10 * LL_S);
        }
    }
}

static void print_row(const struct wait_bench *bench, const char *name, bool shares_core,
                      const struct wait_figures figures[WAY_COUNT])
{
    printf("%-20s %9s", name, ll_time_label((int64_t)(figures[WAY_STOCK].cycle_s * 1e9)).text);
    for (int way = 0; way < WAY_COUNT; way++)
        if (bench->running[way])
            printf("  %6.2f /%6.1f", figures[way].speed * 100, figures[way].cpu * 100);
    if (shares_core) {
        printf("\n%-30s", "  the worker's speed");
        for (int way = 0; way < WAY_COUNT; way++)
            if (bench->running[way])
                printf("  %6.1f%8s", figures[way].worker * 100, "");
    }
    putchar('\n');
    fflush(stdout);
}

static json_t *json_row(const struct wait_bench *bench, const char *name, bool shares_core,
                        const struct wait_figures figures[WAY_COUNT])
{
    json_t *ways = json_array();
    for (int way = 0; way < WAY_COUNT; way++) {
        const struct wait_figures *own = &figures[way];
        if (bench->running[way])
            json_array_append_new(
                ways, json_pack("{ss sf sf sf so*}", "name", wait_way_names[way], "cycle_s",
                                own->cycle_s, "speed_ratio", own->speed, "cpu_cores", own->cpu,
                                "worker_speed_ratio", shares_core ? json_real(own->worker) : NULL));
    }
    return json_pack("{so so}", "name", ll_json_text(name), "ways", ways);
}

static void print_heading(const struct wait_bench *bench, const char *api)
{
    printf("%s on %s: speed (%% of stock) / CPU use (%% of a core)\n%-20s %9s", api, bench->device,
           "kernel", "cycle");
    for (int way = 0; way < WAY_COUNT; way++)
        if (bench->running[way])
            printf("  %14s", wait_way_names[way]);
    putchar('\n');
}

static int measure(struct wait_bench *bench, const char *api, struct plan *plan, json_t *devices)
{
    json_t *rows = devices ? json_array() : NULL;
    if (devices)
        json_array_append_new(devices, json_pack("{ss so so}", "api", api, "name",
                                                 ll_json_text(bench->device), "cases", rows));
    else
        print_heading(bench, api);
    for (int i = 0; i < plan->count; i++) {
        struct wait_case *test = &plan->cases[i];
        struct wait_figures figures[WAY_COUNT];
        test->runs = plan->runs;
        test->turn = plan->turn;
        int status = wait_bench_measure(bench, test, figures);
        if (status)
            return status;
        if (rows)
            json_array_append_new(rows,
                                  json_row(bench, plan->names[i], test->shares_core, figures));
        else
            print_row(bench, plan->names[i], test->shares_core, figures);
    }
    return 0;
}

static int measure_each_api(struct plan *plan, json_t *devices)
{
    static const char *const apis[] = {"cuda", "opencl"};
    int measured = 0;
    for (size_t i = 0; i < LL_COUNT(apis); i++) {
        struct wait_bench bench;
        if (plan->api && !ll_same_name(plan->api, apis[i]))
            continue;
        if (wait_bench_open(&bench, apis[i])) {
            cli_error(0, "no %s device: %s", apis[i], lull_error());
            continue;
        }
        int failed =
            measure(&bench, apis[i], plan, devices) ? cli_error(CLI_FAILED, "%s", lull_error()) : 0;
        wait_bench_close(&bench);
        if (failed)
            return failed;
        measured++;
    }
    return measured ? 0 : CLI_FAILED;
}

int cli_bench_wait(char **args)
{
    struct cli_parser parser = {
        .command = "bench wait", .usage = usage, .options = options, .args = args};
    static struct plan plan = {.runs = 5, .turn = 250 * LL_MS};
    parse_cases(&parser, (char[]){DEFAULT_CASES}, &plan);
    bool json = false;
    for (int index; (index = cli_next_option(&parser)) != CLI_END;) {
        switch (index) {
        case API:
            plan.api = parser.value;
            if (!ll_same_name(plan.api, "cuda") && !ll_same_name(plan.api, "opencl"))
                cli_bad_usage(&parser, "--api must be cuda or opencl, not '%.60s'", plan.api);
            break;
        case CASES:
            parse_cases(&parser, (char *)parser.value, &plan);
            break;
        case RUNS:
            plan.runs = (int)cli_integer(&parser, index, 1, WAIT_MOST_RUNS);
            break;
        case TURN:
            plan.turn = cli_time(&parser, index, parser.value, LL_MS, 60 * LL_S);
            break;
        case JSON:
            json = true;
        }
    }
    if (lull_check_settings())
        cli_bad_usage(&parser, "%s", lull_error());
    json_t *devices = json ? json_array() : NULL;
    int status = measure_each_api(&plan, devices);
    if (json && !status)
        return cli_json_print(
            json_pack("{si si so}", "format", 1, "runs", plan.runs, "devices", devices));
    json_decref(devices);
    return status;
}
