/* Sets of logical CPUs, in the kernel's notation. */
#include "cmd/common/host/cpus.h"

#include "base/host.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

static long take_cpu(const char **text)
{
    char *end;
    *text += strspn(*text, BLANKS);
    if (!isdigit((unsigned char)**text))
        return -1;
    long cpu = strtol(*text, &end, 10);
    *text = end + strspn(end, BLANKS);
    return cpu < CPU_SETSIZE ? cpu : -1;
}

bool ll_cpus_parse(const char *text, cpu_set_t *cpus)
{
    CPU_ZERO(cpus);
    for (;; text++) {
        long first = take_cpu(&text), last = first;
        if (*text == '-') {
            text++;
            last = take_cpu(&text);
        }
        if (first < 0 || last < first || (*text && *text != ',')) {
            CPU_ZERO(cpus);
            return false;
        }
        for (long cpu = first; cpu <= last; cpu++)
            CPU_SET(cpu, cpus);
        if (!*text)
            return true;
    }
}

struct ll_cpus_label ll_cpus_label(const cpu_set_t *cpus)
{
    struct ll_cpus_label label = {""};
    char *end = label.text;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, cpus))
            continue;
        int first = cpu;
        while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, cpus))
            cpu++;
        end += sprintf(end, "%s%d", end == label.text ? "" : ",", first);
        if (cpu > first)
            end += sprintf(end, "-%d", cpu);
    }
    return label;
}

int ll_cpus_shared(const cpu_set_t *a, const cpu_set_t *b)
{
    cpu_set_t both;
    CPU_AND(&both, a, b);
    return CPU_COUNT(&both);
}

int ll_cpus_confine(int cores)
{
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0) {
        for (int core = CPU_SETSIZE - 1; CPU_COUNT(&set) > cores; core--)
            CPU_CLR(core, &set);
        sched_setaffinity(0, sizeof set, &set);
    }
    return ll_host_cores();
}
