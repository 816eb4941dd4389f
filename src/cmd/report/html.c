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
enum { MOST_MATRICES = 8, MOST_SITES = 100 };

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
    const struct profile_header *header = &process->header;
    const struct ll_pending *wait = process->actor.waits.items;
    return json_pack(
        "{ss sf so ss si sf sf sf sf ss? ss?}", "label", ll_process_label(run, process).text,
        "wall", ll_seconds(header->wall), "parts", parts, "host", process->actor.host, "pid",
        header->pid, "waited", ll_seconds(process->waiting), "caused", ll_seconds(process->caused),
        "cpu", ll_seconds(header->user + header->system), "denied", ll_seconds(process->runnable),
        "call", wait ? wait->source->call : NULL, "where", wait ? wait->source->label : NULL);
}

/* A figure for each pair of a launch's ranks; in a large one, neighbouring ranks share a cell. */
struct matrix {
    int64_t world, group;
    bool any;
    double cell[MOST_CELLS_ACROSS][MOST_CELLS_ACROSS];
};

static void add_cell(struct matrix *matrix, int64_t from, int64_t to, double amount)
{
    if (to < matrix->world && amount > 0) {
        matrix->cell[from / matrix->group][to / matrix->group] += amount;
        matrix->any = true;
    }
}

static void add_traffic(struct matrix *matrix, const struct ll_process_data *process)
{
    LL_EACH (peer, process->peers)
        add_cell(matrix, process->actor.rank, peer->rank, (double)peer->bytes);
}

static void add_lateness(struct matrix *matrix, const struct ll_process_data *process)
{
    LL_EACH (late, process->awaited)
        add_cell(matrix, process->actor.rank, late->rank, ll_seconds(late->time));
}

static json_t *rows_of(const struct matrix *matrix)
{
    json_t *rows = json_array();
    for (int from = 0; from * matrix->group < matrix->world; from++) {
        json_t *cells = json_array();
        for (int to = 0; to * matrix->group < matrix->world; to++)
            json_array_append_new(cells, matrix->cell[from][to] > 0
                                             ? json_real(matrix->cell[from][to])
                                             : json_integer(0));
        json_array_append_new(rows, cells);
    }
    return rows;
}

static json_t *matrices_of(const struct ll_run_data *run,
                           void (*add)(struct matrix *, const struct ll_process_data *))
{
    static struct matrix matrix;
    json_t *all = json_array();
    LL_EACH (launch, run->launches) {
        const struct ll_actor *last = &launch->processes[launch->count - 1].actor;
        memset(&matrix, 0, sizeof matrix);
        matrix.world = ll_max(last->world, last->rank + 1);
        matrix.group = (matrix.world + MOST_CELLS_ACROSS - 1) / MOST_CELLS_ACROSS;
        for (int i = 0; i < launch->count; i++)
            add(&matrix, &launch->processes[i]);
        if (matrix.any && json_array_size(all) < MOST_MATRICES)
            json_array_append_new(all,
                                  json_pack("{si sI so}", "launch", launch->number, "group",
                                            (json_int_t)matrix.group, "rows", rows_of(&matrix)));
    }
    return all;
}

static json_t *sites_of(const struct ll_run_data *run)
{
    json_t *sites = json_array();
    for (size_t i = 0; i < run->sites.count && i < MOST_SITES; i++) {
        json_t *site = ll_json_site(&run->sites.items[i]);
        json_object_set_new(site, "label", json_string(run->sites.items[i].source->label));
        json_array_append_new(sites, site);
    }
    return sites;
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
                  processes, "traffic", matrices_of(run, add_traffic));
    json_object_update_new(
        data, json_pack("{so so so so sf}", "regions", ll_json_calls(&run->regions), "lateness",
                        matrices_of(run, add_lateness), "sites", sites_of(run), "launches",
                        ll_json_launches(run), "process_time", ll_seconds(run->process_time)));
    ll_page_begin(out, "Lull report", "");
    ll_page_script(out, "run", data, ll_report_script);
    return status;
}
