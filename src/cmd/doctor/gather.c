/* Gathering the facts, in an order in which no step disturbs another. */
#include "cmd/doctor/gather.h"

#include "base/error.h"
#include "cmd/common/host/files.h"
#include "engine/job/launcher.h"

#include <lull/lull.h>
#include <stdio.h>
#include <stdlib.h>

void ll_note_gap(struct ll_facts *facts, const char *what, const char *why)
{
    if (facts->gap_count < LL_MOST_GAPS)
        snprintf(facts->gaps[facts->gap_count++], LL_GAP_SIZE, "%s: %s", what, why);
}

static int gather_hardware(const struct ll_doctor_plan *plan, struct ll_facts *facts)
{
    if (plan->topology) {
        int status = ll_gather_topology(plan->topology, facts);
        if (status)
            return status;
    } else {
        ll_gpus_read(plan->root, &facts->gpus);
        if (*plan->root)
            ll_note_gap(facts, "topology", "--root was given without --topology");
        else if (ll_gather_topology(NULL, facts))
            ll_note_gap(facts, "topology", lull_error());
    }
    cpu_set_t near;
    int status = ll_gpus_near_cpus(&facts->gpus, &facts->gpu_request, &facts->host.allowed, &near);
    if (facts->gpus.count && status && status != -ERANGE) /* That one is a finding. */
        ll_note_gap(facts, "GPU placement", lull_error());
    return 0;
}

int ll_gather(const struct ll_doctor_plan *plan, struct ll_facts *facts)
{
    const char *root = plan->root;
    if (*root && !ll_file_exists("%s/proc", root) && !ll_file_exists("%s/sys", root))
        return ll_fail(ENOENT, "%.200s is not a folder with proc or sys in it", root);
    for (int i = 0; i < LL_VARIABLE_COUNT; i++)
        facts->variable[i] = getenv(ll_variable_names[i]);
    facts->gpu_request = ll_gpu_request();
    facts->planned_ranks = plan->ranks;
    facts->launched_ranks = ll_local_ranks();

    facts->host.allowed = plan->cpus;
    ll_gather_host(root, &facts->host);
    if (!CPU_COUNT(&facts->host.allowed))
        return ll_fail(EINVAL,
                       "cannot tell the allowed CPUs from %.200s/proc/self/status (the limit is %d "
                       "CPUs); give them with --cpus",
                       root, CPU_SETSIZE);
    int status = gather_hardware(plan, facts);
    if (status)
        return status;
    facts->host.runnable = ll_count_runnable(root, &facts->host);
    if (facts->host.runnable < 0)
        ll_note_gap(facts, "load", "the running threads could not be counted");
    ll_gather_libraries(facts);
    if (!*root)
        ll_gather_pools(&facts->pools);

    if (plan->quick || *root)
        ll_note_gap(facts, "sleeps", plan->quick ? "--quick was given" : "--root was given");
    else if (ll_measure_sleeps(&facts->sleeps))
        ll_note_gap(facts, "sleeps", lull_error());
    return 0;
}
