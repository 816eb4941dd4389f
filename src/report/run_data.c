/* Reading a recorded run. */
#include "report/run_data.h"

#include "core/clock.h"
#include "core/error.h"
#include "report/chunks.h"

#include <dirent.h>
#include <dlfcn.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *or_die(void *memory)
{
    if (!memory) {
        fputs("lull: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *ll_list_add(void **items, size_t *count, size_t size)
{
    if (!*items || !(*count & (*count - 1))) /* The room doubles at each power of two. */
        *items = or_die(realloc(*items, (*count ? 2 * *count : 1) * size));
    return memset((char *)*items + (*count)++ * size, 0, size);
}

/* Names end up on terminals and in JSON, so they become printable ASCII. */
/* The bytes of the UTF-8 character here; 0 if it is malformed or a control character. */
static size_t printable_length(const unsigned char *at)
{
    if (*at < 0x80)
        return *at >= ' ' && *at <= '~';
    size_t length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    if (strnlen((const char *)at, length) < length || (at[0] == 0xc2 && at[1] < 0xa0))
        return 0;
    json_t *valid = json_stringn((const char *)at, length);
    length = valid ? length : 0;
    json_decref(valid);
    return length;
}

static void make_printable(char *text)
{
    while (*text) {
        size_t length = printable_length((const unsigned char *)text);
        if (!length)
            *text++ = '?';
        text += length;
    }
}

/* With the C++ library's own demangler, where the host has one. */
static void demangle(char *name, size_t size)
{
    static void *library;
    if (strncmp(name, "_Z", 2) != 0)
        return;
    library = library ? library : dlopen("libstdc++.so.6", RTLD_LAZY);
    char *(*demangler)(const char *, char *, size_t *, int *) =
        library ? dlsym(library, "__cxa_demangle") : NULL;
    char *plain = demangler ? demangler(name, NULL, NULL, &(int){0}) : NULL;
    if (plain)
        snprintf(name, size, "%s",
                 plain + (strncmp(plain, "void ", strlen("void ")) ? 0 : strlen("void ")));
    free(plain);
}

static bool read_calls(struct ll_process_data *process, const struct profile_chunk *chunk,
                       struct profile_call *calls)
{
    struct ll_thread_data *thread = NULL;
    LL_EACH (known, process->threads)
        thread = known->id == chunk->thread ? known : thread;
    thread = thread ? thread : LL_ADD(process->threads);
    thread->id = chunk->thread;
    if (!ll_profile_plausible((int64_t[]){chunk->migrations, chunk->runnable}, 2))
        return false;
    thread->migrations += chunk->migrations;
    thread->runnable += chunk->runnable;
    for (struct profile_call *call = calls; call < calls + chunk->used / sizeof *calls; call++) {
        const int64_t figures[] = {call->count, call->bytes, call->empty,
                                   call->turns, call->timed, call->total};
        if (!ll_profile_plausible(figures, LL_COUNT(figures)) ||
            !ll_profile_plausible(call->histogram, PROFILE_BUCKETS))
            return false;
        call->name[sizeof call->name - 1] = '\0';
        if (call->class == PROFILE_KERNEL)
            demangle(call->name, sizeof call->name);
        make_printable(call->name);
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
            *LL_ADD(process->facts) = (struct ll_fact){or_die(strdup(text)), or_die(strdup(value))};
}

static bool read_chunk(void *context, const struct profile_chunk *chunk, void *data)
{
    struct ll_process_data *process = context;
    const struct profile_peer *peers = data;
    if (chunk->kind == PROFILE_CALLS)
        return read_calls(process, chunk, data);
    if (chunk->kind == PROFILE_FACTS)
        read_facts(process, data, (char *)data + chunk->used);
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

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct profile_call *)a)->name, ((const struct profile_call *)b)->name);
}

static int by_total(const void *a, const void *b)
{
    int longer =
        order(((const struct profile_call *)b)->total, ((const struct profile_call *)a)->total);
    return longer ? longer : by_name(a, b);
}

static int by_peer(const void *a, const void *b)
{
    return order(((const struct profile_peer *)a)->rank, ((const struct profile_peer *)b)->rank);
}

static int by_rank(const void *a, const void *b)
{
    const struct profile_header *x = &((const struct ll_process_data *)a)->header;
    const struct profile_header *y = &((const struct ll_process_data *)b)->header;
    return x->rank != y->rank ? order((unsigned)x->rank, (unsigned)y->rank) : order(x->pid, y->pid);
}

#define SORT(list, by) \
    ((list).count ? qsort((list).items, (list).count, sizeof *(list).items, by) : (void)0)

static void add_up(int64_t *sum, int64_t value)
{
    *sum = ll_min(*sum + value, LL_FOREVER);
}

/* Adds up the calls of one name, and puts the longest first. */
static void merge_calls(ll_calls *calls)
{
    SORT(*calls, by_name);
    size_t kept = 0;
    LL_EACH (call, *calls) {
        struct profile_call *sum = kept ? &calls->items[kept - 1] : NULL;
        if (!sum || by_name(sum, call)) {
            calls->items[kept++] = *call;
            continue;
        }
        add_up(&sum->count, call->count);
        add_up(&sum->bytes, call->bytes);
        add_up(&sum->empty, call->empty);
        add_up(&sum->turns, call->turns);
        add_up(&sum->timed, call->timed);
        add_up(&sum->total, call->total);
        for (int i = 0; i < PROFILE_BUCKETS; i++)
            add_up(&sum->histogram[i], call->histogram[i]);
    }
    calls->count = kept;
    SORT(*calls, by_total);
}

static void merge_peers(struct ll_process_data *process)
{
    SORT(process->peers, by_peer);
    size_t kept = 0;
    LL_EACH (peer, process->peers) {
        struct profile_peer *sum = kept ? &process->peers.items[kept - 1] : NULL;
        if (!sum || sum->rank != peer->rank) {
            process->peers.items[kept++] = *peer;
            continue;
        }
        add_up(&sum->messages, peer->messages);
        add_up(&sum->bytes, peer->bytes);
        add_up(&sum->waited, peer->waited);
    }
    process->peers.count = kept;
}

static void total_process(struct ll_process_data *process)
{
    LL_EACH (thread, process->threads) {
        add_up(&process->migrations, thread->migrations);
        add_up(&process->runnable, thread->runnable);
        LL_EACH (call, thread->calls) {
            if (!ll_is_call(call)) {
                ll_calls *list =
                    call->class == PROFILE_KERNEL ? &process->kernels : &process->regions;
                *LL_ADD(*list) = *call;
                continue;
            }
            *LL_ADD(process->calls) = *call;
            add_up(&process->in_calls, call->total);
            add_up(&process->waiting, call->class == PROFILE_OTHER ? 0 : call->total);
        }
    }
    merge_calls(&process->calls);
    merge_calls(&process->kernels);
    merge_calls(&process->regions);
    merge_peers(process);
}

static void total_run(struct ll_run_data *run)
{
    SORT(run->processes, by_rank);
    run->start_realtime = INT64_MAX;
    LL_EACH (process, run->processes)
        run->start_realtime = ll_min(run->start_realtime, process->header.start_realtime);
    LL_EACH (process, run->processes) {
        const struct profile_header *header = &process->header;
        total_process(process);
        run->wall = ll_max(run->wall, header->start_realtime - run->start_realtime + header->wall);
        add_up(&run->process_time, ll_max(header->wall, process->in_calls)); /* threads overlap */
        add_up(&run->waiting, process->waiting);
        run->events += process->events;
        run->partial += !(header->flags & PROFILE_COMPLETE);
        LL_EACH (call, process->calls)
            *LL_ADD(run->calls) = *call;
        LL_EACH (kernel, process->kernels)
            *LL_ADD(run->kernels) = *kernel;
        LL_EACH (region, process->regions)
            *LL_ADD(run->regions) = *region;
    }
    merge_calls(&run->calls);
    merge_calls(&run->kernels);
    merge_calls(&run->regions);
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
            or_die(NULL);
        status = ll_profile_walk(process->path, &process->header, false, read_chunk, process);
    }
    closedir(list);
    if (!status && !run->processes.count)
        status = ll_fail(ENOENT,
                         "%s holds no profile; 'lull run --out' makes one for each process "
                         "that calls CUDA, OpenCL, MPI or OpenSHMEM",
                         folder);
    if (!status)
        total_run(run);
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
        free(process->facts.items);
        free(process->threads.items);
        free(process->peers.items);
        free(process->calls.items);
        free(process->kernels.items);
        free(process->regions.items);
        free(process->path);
    }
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

struct ll_process_label ll_process_label(const struct ll_process_data *process)
{
    struct ll_process_label label;
    bool ranked = process->header.rank >= 0;
    snprintf(label.text, sizeof label.text, "%s %d", ranked ? "rank" : "process",
             ranked ? process->header.rank : process->header.pid);
    return label;
}
