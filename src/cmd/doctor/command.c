/* `lull doctor`: its command line. */
#include "cmd/common/cli.h"

#include "cmd/doctor/gather.h"
#include "cmd/doctor/print.h"

#include <lull/lull.h>
#include <stdlib.h>

enum { RANKS, CPUS, TOPOLOGY, ROOT, QUICK, JSON };
static const struct cli_option options[] = {
    [RANKS] = {"ranks", "N", "ranks that you mean to start on this host"},
    [CPUS] = {"cpus", "LIST", "judge these CPUs, as in 0-3,8 (default: this process's)"},
    [TOPOLOGY] = {"topology", "FILE", "take the topology and GPUs from `lstopo FILE.xml`"},
    [ROOT] = {"root", "DIR", "read a copy of /proc and /sys under DIR"},
    [QUICK] = {"quick", NULL, "leave out the sleep measurements"},
    [JSON] = {"json", NULL, "print JSON"},
    {0},
};
static const char usage[] =
    "Usage: lull doctor [OPTION...]\n\n"
    "Looks for what makes GPU and MPI programs slow on this host, and says what to try. Run it\n"
    "where the job runs: in its container, with its variables. It changes nothing.\n";

int cli_doctor(char **args)
{
    struct cli_parser parser = {
        .command = "doctor", .usage = usage, .options = options, .args = args};
    const char *recorded = getenv("HWLOC_XMLFILE");
    struct ll_doctor_plan plan = {.root = "", .topology = recorded && *recorded ? recorded : NULL};
    bool json = false;
    for (int index; (index = cli_next_option(&parser)) != CLI_END;) {
        switch (index) {
        case RANKS:
            plan.ranks = (int)cli_integer(&parser, index, 1, 1 << 20);
            break;
        case CPUS:
            if (!ll_cpus_parse(parser.value, &plan.cpus))
                cli_bad_usage(&parser, "--cpus must list CPUs below %d, as in 0-3,8, not '%.60s'",
                              CPU_SETSIZE, parser.value);
            break;
        case TOPOLOGY:
            plan.topology = parser.value;
            break;
        case ROOT:
            plan.root = parser.value;
            break;
        case QUICK:
            plan.quick = true;
            break;
        case JSON:
            json = true;
        }
    }
    static struct ll_facts facts;
    static struct ll_findings findings;
    if (ll_gather(&plan, &facts))
        return cli_error(CLI_FAILED, "%s", lull_error());
    ll_judge(&facts, &findings);
    if (json)
        return cli_doctor_json(&facts, &findings);
    cli_doctor_text(&facts, &findings);
    return 0;
}
