/* The results of `lull compare`, as Markdown. */
#include "cmd/compare/print.h"

#include "cmd/compare/notes.h"

#include <ctype.h>
#include <string.h>

/* A backslash makes any punctuation literal. These are the marks that mean something within a
 * line: in CommonMark, and in GitHub's tables, formulas, links and mentions. */
static void put_escaped(const char *text, FILE *file)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>&|~$!#@:", *text))
            fputc('\\', file);
        fputc(iscntrl((unsigned char)*text) ? ' ' : *text, file);
    }
}

static void write_notes(const struct comparison *comparison, int index, FILE *file)
{
    if (*comparison->variants[index].error) {
        fprintf(file, "\nVariant %d ", index + 1);
        put_escaped(comparison->variants[index].error, file);
        fputc('\n', file);
    }
    struct note notes[MOST_NOTES];
    for (int i = 0, count = notes_on(comparison, index, notes); i < count; i++)
        fprintf(file, "\nVariant %d %s.\n", index + 1, notes[i].message);
}

static void write_changes(const struct variant *variant, int index, FILE *file)
{
    fprintf(file, "\n| Call | Variant 1 | Variant %d | Change |\n|---|--:|--:|--:|\n", index + 1);
    for (int i = 0; i < variant->change_count; i++) {
        const struct call_change *change = &variant->changes[i];
        fputs("| ", file);
        put_escaped(change->name, file);
        fprintf(file, " | %s | %s | %s |\n", notes_seconds_label(change->before_s).text,
                notes_seconds_label(change->after_s).text,
                notes_seconds_label(change->change_s).text);
    }
}

void cli_compare_markdown(const struct comparison *comparison, FILE *file)
{
    fprintf(file,
            "| | Variant | Verdict | Ratio | 95%% interval | Runs | %s | User | System |\n"
            "|--:|---|---|--:|---|--:|--:|--:|--:|\n",
            comparison->metric ? "Metric" : "Wall");
    for (int i = 0; i < comparison->count; i++) {
        struct cli_compare_cells cells = cli_compare_cells(comparison, i);
        fprintf(file, "| %d | ", i + 1);
        cli_compare_name(&comparison->variants[i], true, file, put_escaped);
        fprintf(file, " | %s | %s | %s | %d | %s | %s | %s |\n", cells.verdict, cells.ratio,
                cells.interval, comparison->variants[i].runs, cells.median, cells.user,
                cells.system);
    }
    for (int i = 0; i < comparison->count; i++)
        write_notes(comparison, i, file);
    for (int i = 1; i < comparison->count; i++)
        if (comparison->variants[i].change_count)
            write_changes(&comparison->variants[i], i, file);
}
