/* The results of `lull compare`, for a terminal. */
#include "cmd/compare/print.h"

#include "cmd/compare/notes.h"

#include <ctype.h>

/* As a ratio of its ends. */
#define WIDEST_INTERVAL 1000

void cli_compare_put_plain(const char *text, FILE *file)
{
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
}

void cli_compare_name(const struct variant *variant, bool with_command, FILE *file,
                      void (*put)(const char *text, FILE *file))
{
    for (int i = 0; i < variant->setting_count; i++) {
        fputs(i ? " " : "", file);
        put(variant->settings[i].name, file);
        fputc('=', file);
        put(*variant->settings[i].value ? variant->settings[i].value : "(unset)", file);
    }
    if (with_command) {
        fputs(variant->setting_count ? " " : "", file);
        put(variant->command, file);
    }
}

struct cli_compare_cells cli_compare_cells(const struct comparison *comparison, int index)
{
    const struct variant *variant = &comparison->variants[index];
    struct ll_ratio ratio = variant->ratio;
    struct cli_compare_cells cells = {"-", "-", "-", "-", "-", "failed"};
    if (*variant->error)
        return cells;
    cells.verdict = index ? ll_verdict_name(ll_verdict_of(ratio)) : "baseline";
    if (variant->runs) {
        struct sample median = compare_medians(variant->samples, variant->runs);
        snprintf(cells.median, sizeof cells.median, "%s",
                 notes_value_label(comparison, median.value).text);
        snprintf(cells.user, sizeof cells.user, "%s", notes_seconds_label(median.user_s).text);
        snprintf(cells.system, sizeof cells.system, "%s",
                 notes_seconds_label(median.system_s).text);
    }
    if (variant->pairs)
        snprintf(cells.ratio, sizeof cells.ratio, "%#.4g", ratio.value);
    if (variant->pairs && ratio.high > ratio.low * WIDEST_INTERVAL)
        snprintf(cells.interval, sizeof cells.interval, "too few runs");
    else if (variant->pairs)
        snprintf(cells.interval, sizeof cells.interval, "%#.4g to %#.4g", ratio.low, ratio.high);
    return cells;
}

static void print_notes(const struct comparison *comparison, int index)
{
    struct note notes[MOST_NOTES];
    for (int i = 0, count = notes_on(comparison, index, notes); i < count; i++)
        printf("[%d] %s.\n", index + 1, notes[i].message);
}

static void print_changes(const struct variant *variant, int index)
{
    if (!variant->change_count) {
        printf("\nNothing to explain: [1] or [%d] made no MPI or GPU call that Lull saw.\n",
               index + 1);
        return;
    }
    printf("\nTime in calls per process, from one profiled run of [1] and of [%d]:\n%10s %10s %10s "
           " %s\n",
           index + 1, "before", "after", "change", "call");
    for (int i = 0; i < variant->change_count; i++) {
        const struct call_change *change = &variant->changes[i];
        printf("%10s %10s %10s  ", notes_seconds_label(change->before_s).text,
               notes_seconds_label(change->after_s).text,
               notes_seconds_label(change->change_s).text);
        cli_compare_put_plain(change->name, stdout);
        putchar('\n');
    }
}

void cli_compare_text(const struct comparison *comparison)
{
    const struct variant *variants = comparison->variants;
    for (int i = 0; i < comparison->count; i++) {
        printf("[%d] ", i + 1);
        cli_compare_name(&variants[i], !i || variants[i].command != variants[0].command, stdout,
                         cli_compare_put_plain);
        putchar('\n');
    }
    printf("\n%-4s %-12s %7s  %-18s %4s %10s %9s %9s\n", "", "verdict", "ratio", "95% interval",
           "runs", comparison->metric ? "metric" : "wall", "user", "system");
    for (int i = 0; i < comparison->count; i++) {
        struct cli_compare_cells cells = cli_compare_cells(comparison, i);
        printf("[%d]%s %-12s %7s  %-18s %4d %10s %9s %9s\n", i + 1, i < 9 ? " " : "", cells.verdict,
               cells.ratio, cells.interval, variants[i].runs, cells.median, cells.user,
               cells.system);
    }
    bool unclear = false;
    for (int i = 0; i < comparison->count; i++) {
        print_notes(comparison, i);
        unclear |= variants[i].pairs == comparison->rule.most &&
                   ll_verdict_of(variants[i].ratio) == LL_INCONCLUSIVE;
    }
    if (unclear)
        puts("What is inconclusive needs more --runs, or a quieter machine.");
    for (int i = 1; i < comparison->count; i++)
        if (variants[i].explained)
            print_changes(&variants[i], i);
}
