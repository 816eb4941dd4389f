/* Adding a run's threads up into processes, and those into the whole. */
#include "cmd/report/totals.h"

#include "cmd/common/explain/hangs.h"
#include "cmd/report/sites.h"

#include <stdio.h>
#include <string.h>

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

/* Adds up the calls of one name, and puts the longest first. */
static void merge_calls(ll_calls *calls)
{
    LL_SORT(*calls, by_name);
    size_t kept = 0;
    LL_EACH (call, *calls) {
        struct profile_call *sum = kept ? &calls->items[kept - 1] : NULL;
        if (!sum || by_name(sum, call)) {
            calls->items[kept++] = *call;
            continue;
        }
        ll_add_up(&sum->count, call->count);
        ll_add_up(&sum->bytes, call->bytes);
        ll_add_up(&sum->empty, call->empty);
        ll_add_up(&sum->turns, call->turns);
        ll_add_up(&sum->timed, call->timed);
        ll_add_up(&sum->total, call->total);
        for (int i = 0; i < PROFILE_BUCKETS; i++)
            ll_add_up(&sum->histogram[i], call->histogram[i]);
    }
    calls->count = kept;
    LL_SORT(*calls, by_total);
}

static void merge_peers(struct ll_process_data *process)
{
    LL_SORT(process->peers, by_peer);
    size_t kept = 0;
    LL_EACH (peer, process->peers) {
        struct profile_peer *sum = kept ? &process->peers.items[kept - 1] : NULL;
        if (!sum || sum->rank != peer->rank) {
            process->peers.items[kept++] = *peer;
            continue;
        }
        ll_add_up(&sum->messages, peer->messages);
        ll_add_up(&sum->bytes, peer->bytes);
        ll_add_up(&sum->waited, peer->waited);
    }
    process->peers.count = kept;
}

static void total_process(struct ll_process_data *process)
{
    LL_EACH (thread, process->threads) {
        ll_add_up(&process->migrations, thread->migrations);
        ll_add_up(&process->runnable, thread->runnable);
        LL_EACH (call, thread->calls) {
            if (!ll_is_call(call)) {
                ll_calls *list =
                    call->class == PROFILE_KERNEL ? &process->kernels : &process->regions;
                *LL_ADD(*list) = *call;
                continue;
            }
            *LL_ADD(process->calls) = *call;
            ll_add_up(&process->in_calls, call->total);
            ll_add_up(&process->waiting, call->class == PROFILE_OTHER ? 0 : call->total);
        }
    }
    merge_calls(&process->calls);
    merge_calls(&process->kernels);
    merge_calls(&process->regions);
    merge_peers(process);
}

static struct profile_call *entry_for(struct ll_process_data *process,
                                      const struct ll_pending *wait)
{
    struct ll_thread_data *own = NULL;
    LL_EACH (thread, process->threads)
        own = thread->id == wait->thread ? thread : own;
    if (!own)
        (own = LL_ADD(process->threads))->id = wait->thread;
    LL_EACH (call, own->calls)
        if (ll_is_call(call) && !strcmp(call->name, wait->source->call))
            return call;
    struct profile_call *call = LL_ADD(own->calls);
    snprintf(call->name, sizeof call->name, "%s", wait->source->call);
    call->class = PROFILE_BLOCKING;
    return call;
}

/* A call that never returned counts like any other. A loop's polls have all returned. */
static void count_pending(struct ll_process_data *process)
{
    LL_EACH (wait, process->actor.waits) {
        process->actor.end = ll_max(process->actor.end, wait->seen);
        struct profile_call *call = entry_for(process, wait);
        if (call->class == PROFILE_POLL)
            continue;
        call->count++;
        call->timed++;
        call->histogram[ll_min(63 - __builtin_clzll((uint64_t)wait->length | 1),
                               PROFILE_BUCKETS - 1)]++;
        ll_add_up(&call->total, wait->length);
        *LL_ADD(process->sites) = (struct ll_site_time){wait->source, 0, 1, wait->length};
    }
    process->header.wall = ll_clamp(process->actor.end - process->actor.start, 0, INT64_C(1) << 54);
}

static void sort_by_launch(struct ll_run_data *run)
{
    ll_actors actors = {0};
    LL_EACH (process, run->processes)
        *LL_ADD(actors) = &process->actor;
    int launches = ll_number_launches(&actors);
    ll_find_hangs(&actors, launches, &run->hangs);
    struct ll_process_data *unsorted = run->processes.items;
    run->processes.items = NULL;
    run->processes.count = 0;
    LL_EACH (actor, actors)
        *LL_ADD(run->processes) = *(struct ll_process_data *)*actor;
    free(unsorted);
    free(actors.items);
}

void ll_run_total(struct ll_run_data *run)
{
    sort_by_launch(run);
    LL_EACH (process, run->processes)
        count_pending(process);
    run->start_realtime = INT64_MAX;
    LL_EACH (process, run->processes)
        run->start_realtime = ll_min(run->start_realtime, process->header.start_realtime);
    LL_EACH (process, run->processes) {
        const struct profile_header *header = &process->header;
        total_process(process);
        run->wall = ll_max(run->wall, header->start_realtime - run->start_realtime + header->wall);
        ll_add_up(&run->process_time,
                  ll_max(header->wall, process->in_calls)); /* threads overlap */
        ll_add_up(&run->waiting, process->waiting);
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
    ll_sites_total(run);
}
