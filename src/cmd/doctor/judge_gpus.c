/* Findings about where a process runs, relative to its GPU. */
#include "cmd/doctor/judge.h"

#include <stdio.h>

static void report_far(const struct ll_facts *facts, int index, struct ll_findings *findings)
{
    const struct ll_gpu *gpu = &facts->gpus.gpu[index];
    const cpu_set_t *allowed = &facts->host.allowed;
    char advice[512], nearer[96] = "", node[32] = "";
    for (int i = facts->gpus.count - 1; i >= 0; i--)
        if (ll_cpus_shared(&facts->gpus.gpu[i].near, allowed))
            snprintf(nearer, sizeof nearer,
                     " Or use a near GPU: `CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=%d`.",
                     i);
    snprintf(advice, sizeof advice,
             "Start it on the GPU's CPUs: `taskset -c %.200s COMMAND`, or "
             "`mpiexec --bind-to none lull run --bind gpu -- COMMAND`.%s",
             ll_cpus_label(&gpu->near).text, nearer);
    if (gpu->numa_node >= 0)
        snprintf(node, sizeof node, " (NUMA node %d)", gpu->numa_node);
    ll_find(
        findings, LL_FOUND_GPU_FAR, advice,
        "GPU %d (%s) is on another socket or NUMA node: it is near CPUs %.150s%s, and this "
        "process may only use CPUs %.150s. Every launch and copy crosses the link between them.",
        index, gpu->bus_id, ll_cpus_label(&gpu->near).text, node, ll_cpus_label(allowed).text);
}

void ll_judge_gpus(const struct ll_facts *facts, struct ll_findings *findings)
{
    int chosen[LL_MOST_GPUS];
    if (ll_gpus_choose(&facts->gpus, &facts->gpu_request, chosen) < 0)
        return;
    /* The first is the rank's own, or the one that CUDA takes by default. */
    const struct ll_gpu *gpu = &facts->gpus.gpu[chosen[0]];
    if (!CPU_COUNT(&gpu->near))
        return;
    int allowed = CPU_COUNT(&facts->host.allowed);
    int near = ll_cpus_shared(&gpu->near, &facts->host.allowed);
    if (!near)
        report_far(facts, chosen[0], findings);
    else if (near < allowed)
        ll_find(findings, LL_FOUND_GPU_UNBOUND,
                "Pin each process: `CUDA_VISIBLE_DEVICES=N lull run --bind gpu -- COMMAND`, or "
                "`mpiexec --bind-to none lull run --bind gpu -- COMMAND`.",
                "Only %d of the %d allowed CPUs are near GPU %d (%s), so speed may vary with where "
                "the scheduler puts the process.",
                near, allowed, chosen[0], gpu->bus_id);
}
