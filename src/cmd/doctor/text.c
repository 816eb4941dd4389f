/* `lull doctor`'s report for a terminal. */
#include "cmd/doctor/print.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MARGIN = 14, WIDTH = 100 };

/* A word ends at a blank, but a `command` stays whole so that it can be copied. */
static size_t word_length(const char *text)
{
    size_t length = 0;
    for (bool quoted = false; text[length] && (quoted || text[length] != ' '); length++)
        quoted ^= text[length] == '`';
    return length;
}

/* Prints wrapped text beside a label. Control characters from outside never reach the terminal. */
__attribute__((format(printf, 2, 3))) static void row(const char *label, const char *format, ...)
{
    char text[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' || *c == 0x7f)
            *c = '?';
    printf("  %-*s", MARGIN - 3, label);
    size_t column = MARGIN;
    for (const char *word = text; *word; word += strspn(word, " ")) {
        size_t length = word_length(word);
        if (column > MARGIN && column + length > WIDTH) {
            printf("\n%*s", MARGIN - 1, "");
            column = MARGIN;
        }
        printf(" %.*s", (int)length, word);
        column += length + 1;
        word += length;
    }
    putchar('\n');
}

static void print_findings(const struct ll_findings *findings)
{
    if (!findings->count || !findings->item[0].problem)
        puts("No problem found.\n");
    for (int i = 0; i < findings->count; i++) {
        const struct ll_finding *finding = &findings->item[i];
        printf("%s: %s\n", finding->problem ? "Problem" : "Note", finding->id);
        row("evidence", "%s", finding->message);
        row("try", "%s", finding->advice);
        putchar('\n');
    }
}

static void print_host(const struct ll_facts *facts)
{
    const struct ll_host_facts *host = &facts->host;
    const struct ll_topology_facts *shape = &facts->topology;
    puts("Host");
    if (shape->cpus)
        row("topology", "sockets: %d, NUMA nodes: %d, cores: %d, CPUs: %d", shape->packages,
            shape->numa_nodes, shape->cores, shape->cpus);
    row("allowed", "CPUs %.900s", ll_cpus_label(&host->allowed).text);
    if (host->quota > 0)
        row("quota", "%.3g cores", host->quota);
    else
        row("quota", "none");
    if (host->runnable >= 0)
        row("load", "other runnable threads: %d", host->runnable);
    row("governor", "%s", *host->governor ? host->governor : "none shown");
    row("idle states", "%s", *host->idle_states ? host->idle_states : "none shown");
    if (host->timer_slack >= 0)
        row("timer slack", "%s", ll_time_label(host->timer_slack).text);
    row("RDMA", "%s", *host->rdma_devices ? host->rdma_devices : "no active port");
    for (int i = 0; i < facts->gpus.count; i++) {
        const struct ll_gpu *gpu = &facts->gpus.gpu[i];
        char label[16], node[16] = "unknown";
        snprintf(label, sizeof label, "GPU %d", i);
        if (gpu->numa_node >= 0)
            snprintf(node, sizeof node, "%d", gpu->numa_node);
        row(label, "%s at %s, NUMA node %s, near CPUs %.700s", *gpu->model ? gpu->model : "NVIDIA",
            gpu->bus_id, node, CPU_COUNT(&gpu->near) ? ll_cpus_label(&gpu->near).text : "unknown");
    }
}

static void print_libraries(const struct ll_facts *facts)
{
    const struct ll_library_facts *found = &facts->libraries;
    if (*found->launcher)
        row("mpiexec", "%s", found->launcher);
    if (*found->mpich_version)
        row("MPICH", "%s, %s", found->mpich_version, found->mpich_device);
    if (*found->open_mpi_version)
        row("Open MPI", "%s", found->open_mpi_version);
    if (*found->providers)
        row("libfabric", "%s", found->providers);
    if (*found->transports)
        row("UCX", "%s", found->transports);
    for (int i = 0; i < facts->pools.installed_count; i++) {
        const struct ll_pool_library *pool = &facts->pools.installed[i];
        row("thread pool", "%s: %s%s%s", pool->runtime, pool->path,
            pool->remedy ? "; it spins out of Lull's reach. " : "",
            pool->remedy ? pool->remedy : "");
    }
    for (int i = 0; i < LL_VARIABLE_COUNT; i++)
        if (facts->variable[i])
            row("variable", "%s=%s", ll_variable_names[i], facts->variable[i]);
}

/* Both tables come row by row, with the same lengths in each row. */
static void print_lateness(const struct ll_sleep_facts *sleeps)
{
    const struct ll_late_sleep *late = sleeps->late;
    printf("\nHow late a sleep ends (median of %d)\n  %-11s", late->samples, "length");
    for (int i = 0; i < sleeps->late_count && late[i].call == late->call; i++)
        printf("%10s", ll_time_label(late[i].length).text);
    for (int i = 0; i < sleeps->late_count; i++) {
        if (late[i].length == late->length)
            printf("\n  %-11s", ll_sleep_call_names[late[i].call]);
        printf("%10s", ll_time_label(late[i].median).text);
    }
    putchar('\n');
}

static void print_work(const struct ll_sleep_facts *sleeps)
{
    const struct ll_work_after_sleep *after = sleeps->after;
    printf("\nTime of work after a sleep, over its time after a spin (median of %d)\n  %-11s",
           after->pairs, "length");
    for (int i = 0; i < sleeps->after_count && after[i].cpu == after->cpu; i++)
        printf("%10s", ll_time_label(after[i].length).text);
    for (int i = 0; i < sleeps->after_count; i++) {
        if (after[i].length == after->length && after[i].cpu < 0)
            printf("\n  %-11s", "unpinned");
        else if (after[i].length == after->length)
            printf("\n  CPU %-7d", after[i].cpu);
        printf("%10.2f", after[i].ratio);
    }
    putchar('\n');
}

void cli_doctor_text(const struct ll_facts *facts, const struct ll_findings *findings)
{
    print_findings(findings);
    print_host(facts);
    print_libraries(facts);
    for (int i = 0; i < facts->gap_count; i++)
        row("not checked", "%s", facts->gaps[i]);
    if (facts->sleeps.late_count)
        print_lateness(&facts->sleeps);
    if (facts->sleeps.after_count)
        print_work(&facts->sleeps);
}
