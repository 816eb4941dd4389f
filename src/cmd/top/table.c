/* The table of `lull top`. Ranks that are in the same place share a row. */
#include "cmd/top/table.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/common/columns.h"

#include <stdio.h>
#include <string.h>

const char *const top_order_names[TOP_ORDERS] = {"rank", "time", "CPU", "place"};

enum column { LAUNCH, RANK, STATE, CALL, FOR, TIME, WHERE, CPU, SAVED, PID, COLUMNS };
enum { CELL_BYTES = 256, GAP = 2 };

static const struct {
    const char *title;
    bool is_number;
    int least; /* width to which it may be cut; 0 if it may not */
} columns[COLUMNS] = {
    [LAUNCH] = {"LAUNCH", false, 0}, [RANK] = {"RANK", false, 12}, [STATE] = {"STATE", false, 0},
    [CALL] = {"IN", false, 14},      [FOR] = {"FOR", false, 14},   [TIME] = {"TIME", true, 0},
    [WHERE] = {"WHERE", false, 18},  [CPU] = {"CPU", true, 0},     [SAVED] = {"GAVE BACK", true, 0},
    [PID] = {"PROCESS", false, 16},
};

struct row {
    ll_actors actors;
    double figure; /* to sort by, after `word` */
    const char *word;
    bool is_named;
    char cell[COLUMNS][CELL_BYTES];
};
typedef LL_LIST(struct row) rows;

#define SET(row, column, ...) snprintf((row)->cell[column], CELL_BYTES, __VA_ARGS__)

static rows group(const struct top_view *view, bool ungrouped)
{
    rows all = {0};
    json_t *index = json_object();
    LL_EACH (each, view->actors) {
        struct ll_actor *actor = *each;
        char key[64];
        snprintf(key, sizeof key, "%d %s %d", actor->launch, top_state(actor),
                 actor->waits.count ? (int)actor->waits.items->source->index : -1);
        if (!top_process_of(actor)->is_shown)
            continue;
        struct row *row = ungrouped || actor->rank < 0 ? LL_ADD(all) : LL_KEYED(all, index, key);
        *LL_ADD(row->actors) = actor;
    }
    json_decref(index);
    return all;
}

static void describe_waits(struct row *row)
{
    const struct ll_pending *first = (*row->actors.items)->waits.items;
    struct ll_whom whom = ll_pending_whom(first);
    bool alike = true;
    int64_t longest = 0;
    ll_ranks awaited = {0};
    LL_EACH (actor, row->actors) {
        const struct ll_pending *wait = (*actor)->waits.items;
        longest = ll_max(longest, wait->length);
        alike &= !strcmp(whom.text, ll_pending_whom(wait).text);
        for (int i = 0; i < wait->awaited.count && i < LL_RANKS_LISTED; i++)
            *LL_ADD(awaited) = wait->awaited.first[i];
    }
    struct ll_rank_set set = ll_rank_set_of(&awaited);
    free(awaited.items);
    SET(row, FOR, "%s", alike ? whom.text : set.count ? ll_ranks_phrase(&set).text : "");
    SET(row, CALL, "%s", first->source->call);
    SET(row, TIME, "%s", ll_time_label(longest).text);
    SET(row, WHERE, "%.*s", (int)ll_bytes_within(first->source->label, CELL_BYTES / 4 - 1),
        first->source->label);
    row->figure = (double)-longest;
}

static void fill(struct row *row, const struct top_view *view, enum top_order order)
{
    const struct ll_actor *first = *row->actors.items;
    ll_ranks ranks = {0};
    double cpu = 0;
    int measured = 0;
    int64_t given_back = 0;
    LL_EACH (actor, row->actors) {
        *LL_ADD(ranks) = (*actor)->rank;
        given_back = ll_min(given_back + (*actor)->given_back, LL_FOREVER);
        double share = top_process_of(*actor)->cpu_share;
        measured += share >= 0;
        cpu += share >= 0 ? share : 0;
    }
    SET(row, RANK, "%s", first->rank < 0 ? "-" : ll_rank_set_of(&ranks).text);
    LL_EACH (finding, view->findings)
        LL_EACH (named, finding->ranks)
            for (size_t i = 0; finding->launch == first->launch && i < ranks.count; i++)
                row->is_named |= ranks.items[i] == *named;
    free(ranks.items);
    if (view->launches > 1 && first->launch)
        SET(row, LAUNCH, "%d", first->launch);
    SET(row, STATE, "%s", top_state(first));
    if (first->waits.count)
        describe_waits(row);
    if (measured)
        SET(row, CPU, "%.0f%%", 100 * cpu / measured);
    SET(row, SAVED, "%s", given_back ? ll_time_label(given_back).text : "-");
    if (row->actors.count > 1)
        SET(row, PID, "%zu processes", row->actors.count);
    else
        SET(row, PID, "%s%s%d %s", view->hosts > 1 ? first->host : "", view->hosts > 1 ? ":" : "",
            first->pid, top_process_of(first)->name);
    row->word =
        order == TOP_BY_PLACE && first->waits.count ? first->waits.items->source->label : "";
    if (order != TOP_BY_TIME)
        row->figure = order == TOP_BY_CPU && measured ? -cpu / measured : 0;
}

static int by_order(const void *a, const void *b)
{
    const struct row *x = *(struct row *const *)a, *y = *(struct row *const *)b;
    int words = strverscmp(x->word, y->word);
    return words                    ? words
           : x->figure != y->figure ? (x->figure > y->figure ? 1 : -1)
                                    : (x > y) - (x < y);
}

static int total_of(const int widths[COLUMNS], bool cut)
{
    int total = -GAP;
    for (int i = 0; i < COLUMNS; i++)
        if (widths[i])
            total += GAP + (cut && columns[i].least ? (int)ll_min(widths[i], columns[i].least)
                                                    : widths[i]);
    return total;
}

/* Drops the least needed columns until the rest can fit, and then cuts the widest. */
static void fit(int widths[COLUMNS], int width)
{
    static const enum column spare[] = {PID, SAVED, CPU, STATE};
    for (size_t i = 0; i < LL_COUNT(spare) && total_of(widths, true) > width; i++)
        widths[spare[i]] = 0;
    while (total_of(widths, false) > width) {
        int widest = -1;
        for (int i = 0; i < COLUMNS; i++)
            if (columns[i].least && widths[i] > columns[i].least &&
                (widest < 0 ||
                 widths[i] - columns[i].least > widths[widest] - columns[widest].least))
                widest = i;
        if (widest < 0)
            return;
        widths[widest]--;
    }
}

static struct top_line line_of(const struct row *row, const int widths[COLUMNS])
{
    char text[COLUMNS * (2 * CELL_BYTES + GAP)] = "";
    int used = 0;
    for (int i = 0; i < COLUMNS; i++) {
        const char *cell = row ? row->cell[i] : columns[i].title;
        if (!widths[i])
            continue;
        char shown[CELL_BYTES + 1];
        bool is_cut = ll_columns_of(cell) > widths[i];
        snprintf(shown, sizeof shown, "%.*s%s", (int)ll_bytes_within(cell, widths[i] - is_cut),
                 cell, is_cut ? "+" : "");
        int spare = widths[i] - ll_columns_of(shown), before = columns[i].is_number ? spare : 0;
        used += snprintf(text + used, sizeof text - (size_t)used, "%*s%s%*s", before, "", shown,
                         GAP + spare - before, "");
    }
    while (used && text[used - 1] == ' ')
        text[--used] = '\0';
    return (struct top_line){ll_or_die(strdup(text)), row && row->is_named};
}

top_lines top_table(const struct top_view *view, struct top_layout layout)
{
    rows all = group(view, layout.ungrouped);
    LL_LIST(struct row *) sorted = {0};
    int widths[COLUMNS] = {0};
    LL_EACH (row, all) {
        fill(*LL_ADD(sorted) = row, view, layout.order);
        for (int i = 0; i < COLUMNS; i++)
            if (*row->cell[i] || i != LAUNCH)
                widths[i] = (int)ll_max(widths[i], ll_max(ll_columns_of(row->cell[i]),
                                                          ll_columns_of(columns[i].title)));
    }
    if (layout.width)
        fit(widths, layout.width);
    LL_SORT(sorted, by_order);
    top_lines lines = {0};
    if (all.count)
        *LL_ADD(lines) = line_of(NULL, widths);
    for (size_t i = 0; i < sorted.count; i++)
        *LL_ADD(lines) = line_of(sorted.items[layout.reversed ? sorted.count - 1 - i : i], widths);
    LL_EACH (row, all)
        free(row->actors.items);
    free(all.items);
    free(sorted.items);
    return lines;
}

void top_lines_free(top_lines *lines)
{
    LL_EACH (line, *lines)
        free(line->text);
    free(lines->items);
}
