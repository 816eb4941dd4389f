/* Findings from the sleep measurements. */
#include "cmd/doctor/judge.h"

#include "base/clock.h"
#include "base/text.h"

#include <stdio.h>

#define LATE (200 * LL_US)
#define SLOWER 1.5        /* for the median pair */
#define MOSTLY_SLOWER 1.2 /* for three pairs in four */
enum { FEWEST_SAMPLES = 5 };

static bool slower(const struct ll_work_after_sleep *row)
{
    return row->pairs >= FEWEST_SAMPLES && row->ratio >= SLOWER && row->ratio_low >= MOSTLY_SLOWER;
}

/* A lone peak is taken for noise: the next longer sleep in that place must agree. */
static bool confirmed(const struct ll_sleep_facts *sleeps, int index)
{
    const struct ll_work_after_sleep *row = &sleeps->after[index];
    bool longest = index + 1 == sleeps->after_count || row[1].cpu != row->cpu;
    return slower(row) && (longest || slower(row + 1));
}

static void judge_work(const struct ll_sleep_facts *sleeps, struct ll_findings *findings)
{
    const struct ll_work_after_sleep *worst = NULL;
    int64_t harmful = LL_FOREVER, harmless = 0;
    for (int i = 0; i < sleeps->after_count; i++) {
        const struct ll_work_after_sleep *row = &sleeps->after[i];
        if (!confirmed(sleeps, i))
            continue;
        harmful = ll_min(harmful, row->length);
        if (!worst || row->ratio > worst->ratio)
            worst = row;
    }
    if (!worst)
        return;
    for (int i = 0; i < sleeps->after_count; i++)
        if (sleeps->after[i].length < harmful)
            harmless = ll_max(harmless, sleeps->after[i].length);
    char setting[48] = "--wait spin", place[32] = "unpinned", advice[256];
    if (harmless)
        snprintf(setting, sizeof setting, "--max-nap %lldus", (long long)(harmless / LL_US));
    if (worst->cpu >= 0)
        snprintf(place, sizeof place, "on CPU %d", worst->cpu);
    snprintf(advice, sizeof advice,
             "Lull's guard limits sleep by itself where this slows a program. To have a limit from "
             "the start: `lull run %s -- COMMAND`.",
             setting);
    ll_find(findings, LL_FOUND_SLOW_AFTER_SLEEP, advice,
            "Work runs slower after a sleep, first at a length of %s. After %s asleep it took %.1f "
            "times as long as after spinning (%s, median of %d pairs).",
            ll_time_label(harmful).text, ll_time_label(worst->length).text, worst->ratio, place,
            worst->pairs);
}

static void judge_lateness(const struct ll_sleep_facts *sleeps, struct ll_findings *findings)
{
    const struct ll_late_sleep *own = NULL, *best = NULL;
    for (int i = 0; i < sleeps->late_count; i++) {
        const struct ll_late_sleep *row = &sleeps->late[i];
        if (row->call == LL_SLEEP_AUTO && row->samples >= FEWEST_SAMPLES &&
            (!own || row->median > own->median))
            own = best = row;
    }
    if (!own || own->median < LATE)
        return;
    for (int i = 0; i < sleeps->late_count; i++)
        if (sleeps->late[i].length == own->length && sleeps->late[i].median < best->median)
            best = &sleeps->late[i];
    char advice[256] = "Lull learns this margin and wakes earlier. Where every microsecond counts: "
                       "`lull run --wait spin -- COMMAND`.";
    if (best->median < own->median / 2)
        snprintf(advice, sizeof advice,
                 "Another call was only %s late: `lull run --sleep-call %s -- COMMAND`.",
                 ll_time_label(best->median).text, ll_sleep_call_names[best->call]);
    ll_find(findings, LL_FOUND_LATE_WAKEUP, advice,
            "A sleep of %s ends %s late (median of %d), even without timer slack.",
            ll_time_label(own->length).text, ll_time_label(own->median).text, own->samples);
}

void ll_judge_sleeps(const struct ll_facts *facts, struct ll_findings *findings)
{
    /* With no CPU free, the figures show the other programs and not the host. */
    if (facts->host.runnable >= CPU_COUNT(&facts->host.allowed))
        return;
    judge_work(&facts->sleeps, findings);
    judge_lateness(&facts->sleeps, findings);
}
