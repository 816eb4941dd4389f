/* The sentences above the table of `lull top`. */
#include "cmd/top/table.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/common/columns.h"

#include <stdio.h>
#include <string.h>

enum { WIDEST_CHARACTER = 2 };

static void wrap(top_lines *lines, const char *text, int width, bool is_finding)
{
    while (*text) {
        size_t size =
            width > 0 ? ll_bytes_within(text, (int)ll_max(width, WIDEST_CHARACTER)) : strlen(text);
        const char *blank = text[size] ? memrchr(text, ' ', size + 1) : NULL;
        size = blank && blank > text ? (size_t)(blank - text) : size;
        *LL_ADD(*lines) = (struct top_line){ll_or_die(strndup(text, size)), is_finding};
        text += size + (text[size] == ' ');
    }
}

static void count_processes(top_lines *lines, const struct top_view *view, int width)
{
    static const char *const states[] = {"waiting", "polling",  "working",
                                         "stopped", "finished", "ended"};
    int counts[LL_COUNT(states)] = {0}, all = 0;
    int64_t given_back = 0;
    LL_EACH (actor, view->actors) {
        if (!top_process_of(*actor)->is_shown)
            continue;
        all++;
        given_back = ll_min(given_back + (*actor)->given_back, LL_FOREVER);
        for (size_t i = 0; i < LL_COUNT(states); i++)
            counts[i] += !strcmp(states[i], top_state(*actor));
    }
    char text[320];
    size_t used = (size_t)snprintf(text, sizeof text, "%d process%s", all, all == 1 ? "" : "es");
    if (view->hosts > 1)
        used += (size_t)snprintf(text + used, sizeof text - used, " on %d hosts", view->hosts);
    for (size_t i = 0, named = 0; i < LL_COUNT(states); i++)
        if (counts[i])
            used += (size_t)snprintf(text + used, sizeof text - used, "%s %d %s",
                                     named++ ? "," : ":", counts[i], states[i]);
    snprintf(text + used, sizeof text - used, ". Lull has given back %s of CPU time.",
             ll_time_label(given_back).text);
    const char *none =
        view->is_of_folder
            ? "No process is recording into this folder now. 'lull report' shows those that did."
            : "No process under Lull is using MPI, OpenSHMEM or a GPU.";
    wrap(lines, all ? text : none, width, false);
}

top_lines top_prose(const struct top_view *view, int width)
{
    top_lines lines = {0};
    count_processes(&lines, view, width);
    LL_EACH (finding, view->findings) {
        wrap(&lines, finding->message, width, true);
        wrap(&lines, finding->advice, width, false);
    }
    json_t *notes = json_object();
    LL_EACH (actor, view->actors) {
        const char *note = (*actor)->waits.count ? (*actor)->waits.items->source->note : NULL;
        if (note && !json_object_get(notes, note) && !json_object_set_new(notes, note, json_true()))
            wrap(&lines, note, width, false);
    }
    json_decref(notes);
    return lines;
}
