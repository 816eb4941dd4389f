/* Reading a recorded run. */
#include "cmd/report/run_data.h"

#include "base/clock.h"
#include "base/error.h"
#include "cmd/common/explain/boards.h"
#include "cmd/common/explain/chunks.h"
#include "cmd/common/names.h"
#include "cmd/report/sites.h"
#include "cmd/report/totals.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reader {
    struct ll_process_data *process;
    json_t *threads;        /* an index of the process's */
    struct ll_board *board; /* NULL until it is read */
    ll_pools *pools;        /* the run's */
};

static struct ll_thread_data *thread_of(const struct reader *reader, int id)
{
    char key[16];
    snprintf(key, sizeof key, "%d", id);
    struct ll_thread_data *thread = LL_KEYED(reader->process->threads, reader->threads, key);
    thread->id = id;
    return thread;
}

static bool read_calls(struct ll_thread_data *thread, const struct profile_chunk *chunk,
                       struct profile_call *calls)
{
    if (!ll_profile_plausible((int64_t[]){chunk->migrations, chunk->runnable}, 2))
        return false;
    ll_add_up(&thread->migrations, chunk->migrations);
    ll_add_up(&thread->runnable, chunk->runnable);
    for (struct profile_call *call = calls; call < calls + chunk->used / sizeof *calls; call++) {
        const int64_t figures[] = {call->count, call->bytes, call->empty,
                                   call->turns, call->timed, call->total};
        if (!ll_profile_plausible(figures, LL_COUNT(figures)) ||
            !ll_profile_plausible(call->histogram, PROFILE_BUCKETS))
            return false;
        call->name[sizeof call->name - 1] = '\0';
        if (call->class == PROFILE_KERNEL)
            ll_demangle(call->name, sizeof call->name);
        ll_make_printable(call->name);
        double scaled =
            call->timed ? (double)call->total * (double)call->count / (double)call->timed : 0;
        if (call->timed != call->count)
            call->total = scaled < 1e16 ? (int64_t)scaled : (int64_t)1e16;
        if (call->count)
            *LL_ADD(thread->calls) = *call;
    }
    return true;
}

static void read_facts(struct ll_process_data *process, const char *text, const char *end)
{
    for (const char *value; text < end && (value = text + strlen(text) + 1) < end;
         text = value + strlen(value) + 1)
        if (*text)
            *LL_ADD(process->facts) =
                (struct ll_fact){ll_or_die(strdup(text)), ll_or_die(strdup(value))};
}

static bool read_chunk(void *context, const struct profile_chunk *chunk, void *data)
{
    static struct ll_board board;
    struct reader *reader = context;
    struct ll_process_data *process = reader->process;
    const struct profile_peer *peers = data;
    const struct profile_pool *pools = data;
    if (chunk->kind == PROFILE_CALLS)
        return read_calls(thread_of(reader, chunk->thread), chunk, data);
    if (chunk->kind == PROFILE_SITES)
        return ll_sites_read(process, data, chunk->used);
    if (chunk->kind == PROFILE_MOMENTS)
        return ll_moments_read(process, data, chunk->used);
    if (chunk->kind == PROFILE_BOARD && chunk->used == sizeof board)
        reader->board = memcpy(&board, data, sizeof board);
    if (chunk->kind == PROFILE_FACTS)
        read_facts(process, data, (char *)data + chunk->used);
    for (size_t i = 0; chunk->kind == PROFILE_POOLS && i < chunk->used / sizeof *pools; i++)
        ll_pools_add(reader->pools, &pools[i]);
    if (chunk->kind == PROFILE_EVENTS)
        process->events += (int64_t)(chunk->used / sizeof(struct profile_event));
    for (size_t i = 0; chunk->kind == PROFILE_PEERS && i < chunk->used / sizeof *peers; i++) {
        if (!ll_profile_plausible(
                (int64_t[]){peers[i].rank, peers[i].messages, peers[i].bytes, peers[i].waited}, 4))
            return false;
        *LL_ADD(process->peers) = peers[i];
    }
    return true;
}

/* Where a profile does not name the program, its command's first word is all that is sure to be no
 * argument. */
static void name_program(struct ll_process_data *process)
{
    const char *command = ll_fact(process, "command");
    if (!*ll_fact(process, "program"))
        *LL_ADD(process->facts) = (struct ll_fact){
            ll_or_die(strdup("program")), ll_or_die(strndup(command, strcspn(command, " \t\n")))};
}

static int read_process(struct ll_process_data *process, ll_pools *pools)
{
    struct reader reader = {process, json_object(), NULL, pools};
    int status = ll_profile_walk(process->path, &process->header, ~(1U << PROFILE_EVENTS),
                                 read_chunk, &reader);
    json_decref(reader.threads);
    if (status)
        return status;
    name_program(process);
    ll_sites_finish(process);
    ll_actor_take_header(&process->actor, &process->header, ll_fact(process, "host"));
    if (reader.board)
        ll_actor_take_board(&process->actor, reader.board);
    return 0;
}

int ll_run_read(struct ll_run_data *run, const char *folder)
{
    *run = (struct ll_run_data){.folder = folder};
    DIR *list = opendir(folder);
    if (!list)
        return ll_fail(errno, "cannot read the folder %s: %s", folder, strerror(errno));
    int status = 0;
    for (struct dirent *entry; !status && (entry = readdir(list));) {
        if (!profile_is_entry(entry->d_name))
            continue;
        struct ll_process_data *process = LL_ADD(run->processes);
        if (asprintf(&process->path, "%s/%s", folder, entry->d_name) < 0)
            ll_or_die(NULL);
        status = read_process(process, &run->pools);
    }
    closedir(list);
    if (!status && !run->processes.count)
        status = ll_fail(ENOENT,
                         "%s holds no profile; 'lull run --out' makes one for each process "
                         "that calls CUDA, OpenCL, MPI or OpenSHMEM, or has a thread pool",
                         folder);
    if (!status)
        ll_run_total(run);
    return status;
}

void ll_run_free(struct ll_run_data *run)
{
    LL_EACH (process, run->processes) {
        LL_EACH (fact, process->facts) {
            free(fact->name);
            free(fact->value);
        }
        LL_EACH (thread, process->threads)
            free(thread->calls.items);
        LL_EACH (track, process->tracks)
            free(track->moments);
        ll_actor_free(&process->actor);
        free(process->tracks.items);
        free(process->sites.items);
        free(process->awaited.items);
        free(process->facts.items);
        free(process->threads.items);
        free(process->peers.items);
        free(process->calls.items);
        free(process->kernels.items);
        free(process->regions.items);
        free(process->path);
    }
    ll_findings_free(&run->hangs);
    free(run->pools.items);
    free(run->sites.items);
    free(run->launches.items);
    free(run->processes.items);
    free(run->calls.items);
    free(run->kernels.items);
    free(run->regions.items);
}

const char *ll_fact(const struct ll_process_data *process, const char *name)
{
    LL_EACH (fact, process->facts)
        if (!strcmp(fact->name, name))
            return fact->value;
    return "";
}
