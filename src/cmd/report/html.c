/* The report as one self-contained page: page.js draws the run's data. The data is
 * reduced first, so the page's size does not grow with the length of the trace. */
#include "cmd/report/render.h"

#include "base/clock.h"
#include "cmd/common/json_text.h"
#include "cmd/common/page/page.h"
#include "cmd/report/secrets.h"
#include "cmd/report/totals.h"

#include <stdlib.h>
#include <string.h>

extern const char ll_report_script[]; /* page.js */

/* The longest calls get a colour each; all others share the last. */
enum { COLOURS = 7, COLUMNS = 480, MOST_CELLS_ACROSS = 256, SHADES = 9 };

static int colour_of(const struct ll_run_data *run, const char *name)
{
    int colour = 0;
    while (colour < COLOURS - 1 && (size_t)colour < run->calls.count &&
           strcmp(run->calls.items[colour].name, name) != 0)
        colour++;
    return colour;
}

struct row {
    const struct ll_run_data *run;
    int64_t step, time[COLUMNS][COLOURS];
};

static void spread_event(void *context, int thread, const struct profile_call *call,
                         const struct profile_event *event)
{
    (void)thread;
    struct row *row = context;
    int colour = colour_of(row->run, call->name);
    int64_t end = event->start + event->length;
    for (int64_t column = event->start / row->step; column < COLUMNS && column * row->step < end;
         column++)
        ll_add_up(&row->time[column][colour],
                  ll_min(end, (column + 1) * row->step) - ll_max(event->start, column * row->step));
}

/* Two digits a column: the colour that took most of it, and how much of it was in calls. */
static int add_timeline(json_t *object, const struct ll_run_data *run,
                        const struct ll_process_data *process)
{
    struct row row = {.run = run, .step = run->wall / COLUMNS + 1};
    char text[2 * COLUMNS + 1] = "";
    int status = ll_process_events(run, process, spread_event, &row);
    for (int column = 0; process->events && column < COLUMNS; column++) {
        int most = 0;
        int64_t total = 0;
        for (int colour = 0; colour < COLOURS; colour++) {
            ll_add_up(&total, row.time[column][colour]);
            most = row.time[column][colour] > row.time[column][most] ? colour : most;
        }
        text[2 * column] = (char)('0' + most);
        text[2 * column + 1] =
            (char)('0' + (ll_min(total, row.step) * SHADES + row.step / 2) / row.step);
    }
    json_object_set_new(object, "timeline", json_string(text));
    return status;
}

static json_t *process_of(const struct ll_run_data *run, const struct ll_process_data *process)
{
    double seconds[COLOURS] = {0};
    LL_EACH (call, process->calls)
        seconds[colour_of(run, call->name)] += ll_seconds(call->total);
    json_t *parts = json_array();
    for (int colour = 0; colour < COLOURS; colour++)
        json_array_append_new(parts, json_real(seconds[colour]));
    return json_pack("{ss sf so}", "label", ll_process_label(process).text, "wall",
                     ll_seconds(process->header.wall), "parts", parts);
}

/* Bytes sent, as rows of senders; in a large job, neighbouring ranks share a cell. */
static json_t *traffic_of(const struct ll_run_data *run)
{
    static double bytes[MOST_CELLS_ACROSS][MOST_CELLS_ACROSS];
    int64_t world = 0;
    bool any = false;
    memset(bytes, 0, sizeof bytes);
    LL_EACH (process, run->processes)
        world = ll_max(world, ll_max(process->header.world, process->header.rank + 1));
    int64_t group = ll_max(1, (world + MOST_CELLS_ACROSS - 1) / MOST_CELLS_ACROSS);
    LL_EACH (process, run->processes) {
        LL_EACH (peer, process->peers) {
            if (process->header.rank >= 0 && peer->rank < world && peer->bytes) {
                bytes[process->header.rank / group][peer->rank / group] += (double)peer->bytes;
                any = true;
            }
        }
    }
    json_t *rows = json_array();
    for (int from = 0; any && from * group < world; from++) {
        json_t *cells = json_array();
        for (int to = 0; to * group < world; to++)
            json_array_append_new(cells, bytes[from][to] > 0 ? json_real(bytes[from][to])
                                                             : json_integer(0));
        json_array_append_new(rows, cells);
    }
    return json_pack("{sI so}", "group", (json_int_t)group, "rows", rows);
}

int ll_render_html(FILE *out, const struct ll_run_data *run)
{
    int status = 0;
    json_t *processes = json_array();
    LL_EACH (process, run->processes) {
        json_t *object = process_of(run, process);
        status = status ? status : add_timeline(object, run, process);
        json_array_append_new(processes, object);
    }
    json_t *data =
        json_pack("{so so sf si so so so so so}", "command",
                  ll_json_text(ll_command_shown(run, run->processes.items)), "mpi",
                  ll_json_text(ll_fact(run->processes.items, "mpi")), "wall", ll_seconds(run->wall),
                  "colours", COLOURS, "findings", ll_json_findings(run), "calls",
                  ll_json_calls(&run->calls), "kernels", ll_json_calls(&run->kernels), "processes",
                  processes, "traffic", traffic_of(run));
    json_object_set_new(data, "regions", ll_json_calls(&run->regions));
    ll_page_begin(out, "Lull report", "");
    ll_page_script(out, "run", data, ll_report_script);
    return status;
}
