/* A ledger's sums as text. */
#include "cmd/savings/show.h"

#include "base/clock.h"
#include "cmd/common/columns.h"

#include <string.h>

enum { MOST_DAYS = 31, MOST_NAMES = 20 };

const char *const savings_headings[] = {"jobs",  "CPU used", "saved",
                                        "share", "spun",     "calls passed"};
const char savings_legend[] =
    "\"Share\" is the saved part of the CPU time that the jobs would have used without Lull.\n"
    "\"Spun\" is CPU time that still went into waiting. \"Calls passed\" were left to wait as\n"
    "they would without Lull, and their time is not known.\n";
const char *const savings_by_names[] = {"day", "user", "program"};

struct savings_unit savings_unit_for(double seconds)
{
    static const struct savings_unit units[] = {{1, "s"}, {60, "min"}, {3600, "h"}};
    return units[(seconds >= 600) + (seconds >= 7200)];
}

static struct ll_label time_label(double seconds)
{
    struct ll_label label;
    struct savings_unit unit = savings_unit_for(seconds);
    double value = seconds / unit.seconds;
    snprintf(label.text, sizeof label.text, "%.*f %s", (value < 100) + (value < 10), value,
             unit.name);
    return label;
}

/* Of the CPU time that the jobs would have used without Lull. */
static double percent_saved(const struct savings_row *row)
{
    return row->saved > 0 ? 100 * row->saved / (row->cpu + row->saved) : 0;
}

void savings_cells(const struct savings_row *row, struct ll_label cells[SAVINGS_COLUMNS])
{
    snprintf(cells[0].text, sizeof cells->text, "%lld", (long long)row->jobs);
    cells[1] = time_label(row->cpu);
    cells[2] = time_label(row->saved);
    snprintf(cells[3].text, sizeof cells->text, "%.0f%%", percent_saved(row));
    cells[4] = time_label(row->spun);
    snprintf(cells[5].text, sizeof cells->text, "%.0f", row->passed);
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

void savings_print_totals(FILE *out, const struct savings *savings)
{
    const struct savings_row *total = &savings->total;
    if (savings->records)
        fprintf(out,
                "Lull saved %s of CPU time in %lld job%s: %.0f%% of what %s would have used.\n"
                "%s was used, of which %s was still spent spinning.\n",
                time_label(total->saved).text, (long long)total->jobs, plural(total->jobs),
                percent_saved(total), total->jobs == 1 ? "it" : "they", time_label(total->cpu).text,
                time_label(total->spun).text);
    else
        fputs("The ledger holds no records.\n", out);
    if (savings->unfinished)
        fprintf(out, "Records of running or killed jobs, which lack their last moments: %lld.\n",
                (long long)savings->unfinished);
    if (savings->fault_count)
        fprintf(out, "Records or files that could not be read, and are left out: %lld.\n",
                (long long)savings->fault_count);
}

static void print_table(FILE *out, const char *title, const struct savings_row *rows, size_t count)
{
    static const int widths[SAVINGS_COLUMNS] = {7, 10, 10, 5, 10, 12};
    int width = ll_columns_of("still spinning");
    for (size_t i = 0; i < count; i++)
        width = (int)ll_max(width, ll_columns_of(rows[i].name));
    fprintf(out, "\n%-*s", width, title);
    for (int column = 0; column < SAVINGS_COLUMNS; column++)
        fprintf(out, " %*s", widths[column], savings_headings[column]);
    for (size_t i = 0; i < count; i++) {
        struct ll_label cells[SAVINGS_COLUMNS];
        savings_cells(&rows[i], cells);
        fprintf(out, "\n%s%*s", rows[i].name, width - ll_columns_of(rows[i].name), "");
        for (int column = 0; column < SAVINGS_COLUMNS; column++)
            fprintf(out, " %*s", widths[column], cells[column].text);
    }
    fputc('\n', out);
}

void savings_print(FILE *out, const struct savings *savings)
{
    savings_print_totals(out, savings);
    for (int by = 0; savings->records && by < BY_COUNT; by++) {
        size_t count = savings->by[by].rows.count;
        size_t shown = ll_fewer(count, by == BY_DAY ? MOST_DAYS : MOST_NAMES);
        print_table(out, savings_by_names[by],
                    savings->by[by].rows.items + (by == BY_DAY ? count - shown : 0), shown);
        if (shown < count)
            fprintf(out, "and %zu %s; --json has them all\n", count - shown,
                    by == BY_DAY ? "earlier" : "more");
    }
    if (savings->spinning.count)
        print_table(out, "still spinning", savings->spinning.items, savings->spinning.count);
    if (savings->records)
        fprintf(out, "\n%s", savings_legend);
}
