/* Findings about thread pools. */
#include "cmd/doctor/judge.h"

#include <stdio.h>
#include <string.h>

enum { MOST_NAMED = 3 };

static void judge_busy(const struct ll_busy_pool *busy, struct ll_findings *findings)
{
    char advice[256] = "`lull run -- COMMAND` lets the pool sleep whenever spinning does not pay.";
    if (busy->library.remedy)
        snprintf(advice, sizeof advice, "Lull cannot reach this pool. %s", busy->library.remedy);
    ll_find(findings, LL_FOUND_SPINNING_THREAD, advice,
            "%d thread%s of process %d (%s) ran without a pause. It has loaded %s (%s), whose idle "
            "threads spin.",
            busy->threads, busy->threads == 1 ? "" : "s", busy->pid, busy->program,
            busy->library.runtime, basename(busy->library.path));
}

static void judge_settings(const struct ll_facts *facts, struct ll_findings *findings)
{
    static const struct {
        enum ll_variable variable;
        const char *value;
    } endless[] = {{LL_OMP_WAIT_POLICY, "active"},
                   {LL_GOMP_SPINCOUNT, "infinit"},
                   {LL_KMP_BLOCKTIME, "infinit"},
                   {LL_KMP_LIBRARY, "turnaround"}};
    for (size_t i = 0; i < sizeof endless / sizeof *endless; i++) {
        const char *value = facts->variable[endless[i].variable];
        if (value && strcasestr(value, endless[i].value))
            ll_find(findings, LL_FOUND_ENDLESS_SPIN,
                    "Unset it, and `lull run` spins for as long as that pays.",
                    "%s=%.100s keeps OpenMP's idle threads spinning, and Lull leaves that be.",
                    ll_variable_names[endless[i].variable], value);
    }
}

void ll_judge_pools(const struct ll_facts *facts, struct ll_findings *findings)
{
    for (int i = 0; i < facts->pools.busy_count && i < MOST_NAMED; i++)
        judge_busy(&facts->pools.busy[i], findings);
    judge_settings(facts, findings);
}
