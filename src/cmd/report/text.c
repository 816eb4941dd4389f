/* The report for a terminal: the findings first, then the tables behind them. */
#include "cmd/report/render.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/common/names.h"
#include "cmd/report/balance.h"
#include "cmd/report/secrets.h"

#include <stdlib.h>
#include <string.h>

enum { CALL_ROWS = 12, PROCESS_ROWS = 8, LINE_BYTES = 160 };

static struct ll_label bytes_label(int64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    struct ll_label label = {"-"};
    int unit = bytes ? (63 - __builtin_clzll((uint64_t)bytes)) / 10 : 0;
    if (bytes)
        snprintf(label.text, sizeof label.text, "%.*f %s", unit > 0,
                 (double)bytes / (double)(INT64_C(1) << 10 * unit), units[unit]);
    return label;
}

/* The first line of a recorded text, with nothing in it that a terminal would obey. */
static void print_line(FILE *out, const char *prefix, const char *text)
{
    char line[LINE_BYTES + 1];
    snprintf(line, sizeof line, "%.*s", (int)strcspn(text, "\n"), text);
    for (char *tab = line; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    ll_make_printable(line);
    fprintf(out, "%s%s\n", prefix, line);
}

static void print_calls(FILE *out, const char *kind, const ll_calls *calls, int64_t whole)
{
    if (calls->count)
        fprintf(out, "\n%-32s %11s %10s %6s %10s %11s\n", kind, "count", "time", "share", "mean",
                "bytes");
    for (size_t i = 0; i < calls->count && i < CALL_ROWS; i++) {
        const struct profile_call *call = &calls->items[i];
        fprintf(out, "%-32.32s %11lld %10s %5.1f%% %10s %11s\n", call->name, (long long)call->count,
                call->timed ? ll_time_label(call->total).text : "-", ll_percent(call->total, whole),
                call->timed ? ll_time_label(call->total / call->count).text : "-",
                bytes_label(call->bytes).text);
    }
    if (calls->count > CALL_ROWS)
        fprintf(out, "and %zu more; --json has them all\n", calls->count - CALL_ROWS);
}

static void print_sites(FILE *out, const struct ll_run_data *run)
{
    json_t *notes = json_object();
    if (run->sites.count)
        fprintf(out, "\n%-24s %10s %10s %6s %10s  %s\n", "waits in", "count", "time", "share",
                "late rank", "where");
    for (size_t i = 0; i < run->sites.count && i < CALL_ROWS; i++) {
        const struct ll_site *site = &run->sites.items[i];
        char late[16] = "-", launch[32] = "";
        if (site->late_rank >= 0)
            snprintf(late, sizeof late, "%d", site->late_rank);
        if (site->launch && run->launches.count > 1)
            snprintf(launch, sizeof launch, ", launch %d", site->launch);
        fprintf(out, "%-24.24s %10lld %10s %5.1f%% %10s  %s%s\n", site->source->call,
                (long long)site->count, ll_time_label(site->total).text,
                ll_percent(site->total, run->process_time), late,
                *site->source->label ? site->source->label : "unknown", launch);
        if (site->source->note)
            json_object_set_new(notes, site->source->note, json_true());
    }
    if (run->sites.count > CALL_ROWS)
        fprintf(out, "and %zu more; --json has them all\n", run->sites.count - CALL_ROWS);
    for (void *note = json_object_iter(notes); note; note = json_object_iter_next(notes, note))
        fprintf(out, "%s\n", json_object_iter_key(note));
    json_decref(notes);
}

static void print_launches(FILE *out, const struct ll_run_data *run)
{
    for (size_t i = 0; i < run->launches.count && i < PROCESS_ROWS; i++) {
        const struct ll_launch *launch = &run->launches.items[i];
        if (!launch->runtime || launch->count < 2)
            continue;
        if (run->launches.count > 1)
            fprintf(out, "launch %d, with %d ranks: ", launch->number, launch->count);
        fprintf(out, "load balance %.0f%%, communication efficiency %.0f%%\n",
                100 * ll_load_balance(launch), 100 * ll_communication_efficiency(launch));
    }
}

static void print_processes(FILE *out, const struct ll_run_data *run)
{
    int width = run->launches.count > 1 ? 22 : 16;
    fprintf(out, "\n%-*s %9s %9s %14s %9s %9s %11s %9s\n", width, "", "ran for", "waited",
            "held others up", "user CPU", "sys CPU", "denied CPU", "switches");
    for (size_t i = 0; i < run->processes.count && i < PROCESS_ROWS; i++) {
        const struct ll_process_data *process = &run->processes.items[i];
        const struct profile_header *header = &process->header;
        fprintf(out, "%-*s %9s %9s %14s %9s %9s %11s %9llu\n", width,
                ll_process_label(run, process).text, ll_time_label(header->wall).text,
                ll_time_label(process->waiting).text,
                process->caused ? ll_time_label(process->caused).text : "-",
                ll_time_label(header->user).text, ll_time_label(header->system).text,
                ll_time_label(process->runnable).text,
                (unsigned long long)header->voluntary_switches +
                    (uint64_t)header->involuntary_switches);
    }
    if (run->processes.count > PROCESS_ROWS)
        fprintf(out, "and %zu more; --html shows them all\n", run->processes.count - PROCESS_ROWS);
    fputs(
        "\"Denied CPU\" is time in which a process was ready to run while others had the cores.\n",
        out);
}

void ll_render_text(FILE *out, const struct ll_run_data *run)
{
    ll_run_findings findings = ll_run_find(run);
    LL_EACH (finding, findings)
        fprintf(out, "%s%s%s\n", finding->message, *finding->advice ? "\n  " : "", finding->advice);
    ll_findings_free(&findings);

    const struct ll_process_data *first = run->processes.items;
    fprintf(out, "\n%zu process%s, %s\n", run->processes.count,
            run->processes.count == 1 ? "" : "es", ll_time_label(run->wall).text);
    print_line(out, "command: ", ll_command_shown(run, first));
    if (*ll_fact(first, "mpi"))
        print_line(out, "MPI: ", ll_fact(first, "mpi"));
    print_launches(out, run);
    print_sites(out, run);
    print_calls(out, "call", &run->calls, run->process_time);
    print_calls(out, "kernel (times are sampled)", &run->kernels, run->process_time);
    print_calls(out, "region", &run->regions, run->process_time);
    print_processes(out, run);
}

/* Versions and settings that `run` has and `other` lacks. */
static void print_own_facts(FILE *out, const char *prefix, const struct ll_run_data *run,
                            const struct ll_run_data *other)
{
    LL_EACH (fact, run->processes.items->facts) {
        /* The program is part of the command. */
        bool shared = !strcmp(fact->name, "program"), variable = fact->name[0] == '$';
        LL_EACH (theirs, other->processes.items->facts)
            shared |= !strcmp(fact->name, theirs->name) && !strcmp(fact->value, theirs->value);
        const char *shown = ll_fact_shown(run, run->processes.items, fact->name, fact->value);
        char text[256];
        snprintf(text, sizeof text, "%s%s%s%s", fact->name + variable, variable ? "=" : ": ", shown,
                 strcmp(shown, fact->value) ? "; --arguments shows more" : "");
        if (!shared)
            print_line(out, prefix, text);
    }
}

void ll_render_text_changes(FILE *out, const struct ll_run_data *before,
                            const struct ll_run_data *after)
{
    ll_changes changes = ll_find_changes(before, after);
    bool slower = after->wall >= before->wall;
    const struct ll_change *top = &changes.items[slower ? 0 : changes.count - 1];
    fprintf(out, "The run went from %s to %s. %s changed most: %s to %s in the average process.\n",
            ll_time_label(before->wall).text, ll_time_label(after->wall).text, top->name,
            ll_time_label(top->before).text, ll_time_label(top->after).text);
    if (before->partial || after->partial)
        fputs("One of the records is partial.\n", out);
    fprintf(out, "\n%-32s %10s %10s %11s %23s\n", "", "before", "after", "change",
            "count before, after");
    for (size_t i = 0; i < changes.count; i++) {
        const struct ll_change *change = &changes.items[i];
        if (i >= CALL_ROWS / 2 && i + CALL_ROWS / 2 < changes.count)
            continue;
        fprintf(out, "%-32.32s %10s %10s %11s %11lld %11lld\n", change->name,
                ll_time_label(change->before).text, ll_time_label(change->after).text,
                ll_time_label(change->after - change->before).text, (long long)change->count_before,
                (long long)change->count_after);
    }
    free(changes.items);
    fputc('\n', out);
    print_own_facts(out, "before only: ", before, after);
    print_own_facts(out, "after only:  ", after, before);
}
