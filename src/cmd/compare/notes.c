/* What a variant's runs show besides their ratio. */
#include "cmd/compare/notes.h"

#include "base/clock.h"
#include "cmd/common/statistics/humps.h"

#include <stdio.h>

/* The kernel splits user from system time by its ticks, which may be this long. */
#define TICK_S 0.01
#define JUMP_FACTOR 2
#define JUMP_SHARE_OF_WALL 0.05

struct ll_label notes_seconds_label(double seconds)
{
    return ll_time_label((int64_t)(seconds * LL_S));
}

struct ll_label notes_value_label(const struct comparison *comparison, double value)
{
    if (!comparison->metric)
        return notes_seconds_label(value);
    struct ll_label label;
    snprintf(label.text, sizeof label.text, "%.5g", value);
    return label;
}

static bool system_time_jumps(struct sample from, struct sample to)
{
    double rise = to.system_s - from.system_s;
    return to.system_s > JUMP_FACTOR * from.system_s && rise > TICK_S &&
           rise > JUMP_SHARE_OF_WALL * to.wall_s;
}

static int note_humps(const struct comparison *comparison, const struct variant *variant,
                      struct note *notes)
{
    double values[LL_MOST_PAIRS];
    for (int i = 0; i < variant->runs; i++)
        values[i] = variant->samples[i].value;
    int lower = ll_two_humps(values, variant->runs), upper = variant->runs - lower;
    if (!lower)
        return 0;
    struct sample grouped[LL_MOST_PAIRS];
    for (int i = 0, next[2] = {0, lower}; i < variant->runs; i++)
        grouped[next[variant->samples[i].value >= values[lower]]++] = variant->samples[i];
    struct sample low = compare_medians(grouped, lower);
    struct sample high = compare_medians(grouped + lower, upper);
    notes[0].id = "two_humps";
    snprintf(notes[0].message, sizeof notes[0].message,
             "has two humps: %d runs near %s and %d near %s", lower,
             notes_value_label(comparison, low.value).text, upper,
             notes_value_label(comparison, high.value).text);
    struct sample fast = comparison->higher_is_better ? high : low;
    struct sample slow = comparison->higher_is_better ? low : high;
    if (!system_time_jumps(fast, slow))
        return 1;
    notes[1].id = "system_time_in_slow_runs";
    snprintf(notes[1].message, sizeof notes[1].message,
             "has a jump in system time in its slow runs: %s, against %s in the fast ones",
             notes_seconds_label(slow.system_s).text, notes_seconds_label(fast.system_s).text);
    return 2;
}

int notes_on(const struct comparison *comparison, int index, struct note notes[MOST_NOTES])
{
    const struct variant *variant = &comparison->variants[index];
    int count = *variant->error ? 0 : note_humps(comparison, variant, notes);
    if (!variant->pairs)
        return count;
    struct sample first = compare_medians(comparison->variants[0].samples, variant->pairs);
    struct sample own = compare_medians(variant->samples, variant->pairs);
    bool up = system_time_jumps(first, own);
    if (!up && !system_time_jumps(own, first))
        return count;
    notes[count].id = up ? "system_time_jump" : "system_time_drop";
    snprintf(notes[count].message, sizeof notes[count].message,
             "has a %s in system time: %s a run, against %s for the baseline", up ? "jump" : "drop",
             notes_seconds_label(own.system_s).text, notes_seconds_label(first.system_s).text);
    return count + 1;
}
