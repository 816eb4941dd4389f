/* `lull bench atomics`: its options. */
#include "cmd/bench/atomics/command.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/bench/atomics/atomics.h"
#include "cmd/common/cli.h"
#include "cmd/common/json.h"
#include "lib/remote/launch/meeting.h"

#include <string.h>

/* Leaves time to end what is running, within the 30 s that the help promises. */
#define TIME_FOR_ALL (24 * LL_S)
/* A window is never cut short, so it must end well within a peer's timeout. */
enum { MOST_WINDOW_BYTES = 256 << 20 };

enum {
    API,
    PROVIDER,
    OP,
    TYPE,
    WINDOW,
    PATTERN,
    BYTES,
    INJECT,
    COMPLETION,
    SELECTIVE,
    WAIT,
    DIRECTION,
    TOPOLOGY,
    RANKS,
    LAUNCHER,
    ROUNDS,
    TIME,
    JSON
};
static const struct cli_option options[] = {
    [API] = {"api", "NAME", "fabric, shmem or mpi; or a floor, local or tcp (default: all)"},
    [PROVIDER] = {"provider", "NAME", "libfabric's (default: shm, tcp;ofi_rxm and sockets)"},
    [OP] = {"op", "NAME",
            "add, increment, and, or, xor, fetch_add, fetch_and, fetch_or,\n"
            "fetch_xor, swap, compare_swap, put, get or claim (default: add)"},
    [TYPE] = {"type", "NAME", "int32 or int64 (default)"},
    [WINDOW] = {"window", "N", "operations between quiets; 1 uses blocking calls (default: 64)"},
    [PATTERN] = {"pattern", "NAME", "counter (default); sequential or random over 1,024 words"},
    [BYTES] = {"bytes", "N", "the size of a put or a get (default: 8)"},
    [INJECT] = {"inject", "HOW", "libfabric: auto, on or off"},
    [COMPLETION] = {"completion", "HOW", "libfabric: auto, counter or queue"},
    [SELECTIVE] = {"selective", "HOW", "libfabric: selective completion; auto, on or off"},
    [WAIT] = {"wait", "HOW", "libfabric: auto, block or poll"},
    [DIRECTION] = {"direction", "NAME", "one (default) or both"},
    [TOPOLOGY] = {"topology", "NAME", "pairs (default) or many-to-one"},
    [RANKS] = {"ranks", "N", "processes to start, outside a launcher (default: 2)"},
    [LAUNCHER] = {"launcher", "PROGRAM", "for mpi and shmem (default: each mpiexec, and oshrun)"},
    [ROUNDS] = {"rounds", "N", "interleaved rounds of each case (default: 5)"},
    [TIME] = {"time", "TIME", "of one path in one round (default: 10ms)"},
    [JSON] = {"json", NULL, "print JSON"},
    {0},
};
static const char usage[] =
    "Usage: lull bench atomics [OPTION...]\n\n"
    "Measures a plain loop on each API beside Lull's engine, with and without merging. Times\n"
    "include completion at the target, and every final value is checked. With no option it runs\n"
    "the standard cases within 30 s; --op, --type, --window, --pattern or --bytes runs one case.\n"
    "Under mpiexec or oshrun it uses their ranks, and otherwise it starts its own.\n";

static int choose(const struct cli_parser *parser, int index, const char *const *names)
{
    char list[128] = "";
    for (int i = 0; names[i]; i++) {
        if (ll_same_name(parser->value, names[i]))
            return i;
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s",
                 !i             ? ""
                 : names[i + 1] ? ", "
                                : " or ",
                 names[i]);
    }
    cli_bad_usage(parser, "--%s must be %s, not '%.60s'", options[index].name, list, parser->value);
}

static bool is_second(const struct cli_parser *parser, int index, const char *first,
                      const char *second)
{
    return choose(parser, index, (const char *[]){first, second, NULL});
}

struct request {
    struct atomics_plan plan;
    struct atomics_case test;
    const char *launcher;
    unsigned given; /* a bit for each option */
};

static void take_case_option(const struct cli_parser *parser, int index, struct atomics_case *test)
{
    if (index == OP && !(test->op = atomics_find_op(parser->value)))
        cli_bad_usage(parser, "there is no operation '%.60s'", parser->value);
    else if (index == TYPE)
        test->width = is_second(parser, index, "int32", "int64") ? 8 : 4;
    else if (index == WINDOW)
        test->window = (int)cli_integer(parser, index, 1, ATOMICS_MOST_WINDOW);
    else if (index == PATTERN)
        test->pattern = choose(parser, index, atomics_pattern_names);
    else if (index == BYTES)
        test->bytes = cli_integer(parser, index, 1, ATOMICS_MOST_BYTES);
}

static void take_option(const struct cli_parser *parser, int index, struct request *request)
{
    struct atomics_plan *plan = &request->plan;
    switch (index) {
    case API:
        plan->api = choose(parser, index, atomics_api_names);
        break;
    case PROVIDER:
        plan->provider = parser->value;
        break;
    case INJECT:
        plan->fabric.inject = choose(parser, index, atomics_switch_names);
        break;
    case COMPLETION:
        plan->fabric.counter = choose(parser, index, atomics_completion_names);
        break;
    case SELECTIVE:
        plan->fabric.selective = choose(parser, index, atomics_switch_names);
        break;
    case WAIT:
        plan->fabric.block = choose(parser, index, atomics_wait_names);
        break;
    case DIRECTION:
        plan->both_directions = is_second(parser, index, "one", "both");
        break;
    case TOPOLOGY:
        plan->many_to_one = is_second(parser, index, "pairs", "many-to-one");
        break;
    case RANKS:
        plan->ranks = (int)cli_integer(parser, index, 2, ATOMICS_MOST_RANKS);
        break;
    case LAUNCHER:
        request->launcher = parser->value;
        break;
    case ROUNDS:
        plan->rounds = (int)cli_integer(parser, index, 1, ATOMICS_MOST_ROUNDS);
        break;
    case TIME:
        plan->time = cli_time(parser, index, parser->value, 100 * LL_US, 60 * LL_S);
        break;
    case JSON:
        break;
    default:
        take_case_option(parser, index, &request->test);
        plan->only = &request->test;
    }
    request->given |= 1U << index;
}

/* Refuses an option that would have no effect, and fills in what follows from the others. */
static void settle(const struct cli_parser *parser, struct request *request)
{
    struct atomics_plan *plan = &request->plan;
    enum atomics_kind kind = request->test.op->kind;
    bool copies = atomics_is_copy(&request->test);
    unsigned ways =
        request->given & (1U << INJECT | 1U << COMPLETION | 1U << SELECTIVE | 1U << WAIT);
    if (ways || plan->provider) {
        if (plan->api != API_ALL && plan->api != API_FABRIC)
            cli_bad_usage(parser, "--%s goes only with --api fabric",
                          options[ways ? __builtin_ctz(ways) : PROVIDER].name);
        plan->api = API_FABRIC;
    }
    if (request->launcher && plan->api < API_SHMEM)
        cli_bad_usage(parser, "--launcher goes only with --api mpi or shmem");
    if (request->test.bytes * request->test.window > MOST_WINDOW_BYTES)
        cli_bad_usage(parser, "--bytes times --window may be at most %d", MOST_WINDOW_BYTES);
    if (request->given & 1U << BYTES && !copies)
        cli_bad_usage(parser, "--bytes goes only with --op put or get");
    if ((copies || kind == KIND_CLAIM) && (request->test.width != 8 || request->test.pattern))
        cli_bad_usage(parser, "--type and --pattern go only with atomic operations");
    plan->sweep = !ways;
    plan->deadline = request->given & ~(1U << JSON) ? LL_FOREVER : ll_now() + TIME_FOR_ALL;
}

static int report(const struct atomics_findings *findings, bool json)
{
    bool failed = json_array_size(findings->errors) > 0;
    for (size_t i = 0; i < json_array_size(findings->results); i++)
        failed |= json_is_false(json_object_get(json_array_get(findings->results, i), "verified"));
    json_t *document = json_pack("{si sO sO sO so}", "format", 1, "results", findings->results,
                                 "skipped", findings->skipped, "errors", findings->errors, "advice",
                                 atomics_advise(findings->results));
    int status = 0;
    if (json) {
        status = cli_json_print(document);
    } else {
        cli_bench_atomics_print(document);
        json_decref(document);
    }
    return failed ? cli_error(CLI_FAILED, "a measurement failed or left wrong values") : status;
}

int cli_bench_atomics(char **args)
{
    struct cli_parser parser = {
        .command = "bench atomics", .usage = usage, .options = options, .args = args};
    struct request request = {
        .plan = {.api = API_ALL, .ranks = 2, .rounds = 5, .time = 10 * LL_MS},
        .test = {.op = atomics_find_op("add"), .width = 8, .window = 64, .bytes = 8}};
    for (int index; (index = cli_next_option(&parser)) != CLI_END;)
        take_option(&parser, index, &request);
    if (parser.args - args > ATOMICS_MOST_ARGS)
        cli_bad_usage(&parser, "there may be at most %d arguments", ATOMICS_MOST_ARGS);
    if (lull_check_settings())
        cli_bad_usage(&parser, "%s", lull_error());
    settle(&parser, &request);

    struct atomics_findings findings = {json_array(), json_array(), json_array()};
    struct lull_remote_options launched = {.size = sizeof launched};
    bool reports = true;
    if (ll_launcher_kind() == LL_NO_LAUNCHER)
        atomics_launch(&request.plan, args, request.launcher, &findings);
    else
        reports = atomics_measure(&request.plan, &launched, &findings);
    int status = reports ? report(&findings, request.given & 1U << JSON) : 0;
    json_decref(findings.results);
    json_decref(findings.skipped);
    json_decref(findings.errors);
    return status;
}
