/* Recording one thread's calls into the profile and the timeline. */
#include "hook/record/recorder.h"

#include "core/hash.h"
#include "hook/thread.h"
#include "profile/usage.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define UPDATE_PERIOD (250 * LL_MS)
#define CALIBRATION (100 * LL_US)
/* Past this many, a new thread carries on in the entries of one that has ended. */
enum { THREADS_KEPT_APART = 256, MOST_RETIRED = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool opened;
static struct profile_header *header, unsaved;
static _Atomic int64_t trace_room, next_process_update;
static int created, retired_count;
static struct recorder *retired[MOST_RETIRED];
static struct {
    uint64_t ticks;
    int64_t time;
    bool usable;
} origin;

static uint64_t read_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#else
    return 0;
#endif
}

/* The kernel's own choice of clock says whether all cores' counters agree. */
static void find_origin(void)
{
    char source[32];
    ll_read_text("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                 sizeof source);
    origin.usable = !strcmp(source, "tsc\n");
    origin.time = ll_usage_age();
    origin.ticks = read_ticks();
}

int64_t recorder_clock(struct recorder *recorder)
{
    int64_t now = recorder->anchor = ll_usage_age();
    recorder->anchor_ticks = read_ticks();
    if (origin.usable && now - origin.time > CALIBRATION)
        recorder->scale = (uint64_t)((double)(now - origin.time) * (1 << 24) /
                                     (double)(recorder->anchor_ticks - origin.ticks));
    return now;
}

/* The child must not count into its parent's file. */
static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    opened = false;
    header = NULL;
    created = retired_count = 0;
    hook_thread_forget();
}

static void open_process(void)
{
    static bool watching_forks;
    if (!watching_forks)
        pthread_atfork(NULL, NULL, forget_in_child);
    watching_forks = opened = true;
    header = ll_setting(LL_SET_OUT) ? ll_profile_open(ll_setting_text(LL_SET_OUT)) : NULL;
    if (!header && ll_setting(LL_SET_OUT))
        ll_self_passed(LL_PASS_UNRECORDED);
    header = header ? header : &unsaved;
    ll_usage_start(header);
    find_origin();
    next_process_update = 0;
    trace_room = ll_setting(LL_SET_TRACE_LIMIT) << 20;
    log_open();
}

struct recorder *recorder_create(void)
{
    if (!ll_setting(LL_SET_OUT) && !ll_setting(LL_SET_LOG_CALLS))
        return NULL;
    pthread_mutex_lock(&lock);
    if (!opened)
        open_process();
    struct recorder *recorder = NULL;
    if (++created > THREADS_KEPT_APART && retired_count) {
        recorder = retired[--retired_count];
    } else if ((recorder = calloc(1, sizeof *recorder))) {
        recorder->call_array.kind = PROFILE_CALLS;
        recorder->peer_array.kind = PROFILE_PEERS;
        recorder->event_array.kind = PROFILE_EVENTS;
        recorder->logs = ll_setting(LL_SET_LOG_CALLS);
        recorder->traces = ll_setting(LL_SET_TRACE);
    }
    pthread_mutex_unlock(&lock);
    return recorder;
}

static void update_thread(struct recorder *recorder)
{
    if (recorder->first_chunk)
        ll_usage_update_thread(recorder->first_chunk);
}

void recorder_destroy(struct recorder *recorder)
{
    log_flush(recorder);
    update_thread(recorder);
    recorder->top = NULL;
    pthread_mutex_lock(&lock);
    bool kept = retired_count < MOST_RETIRED;
    if (kept)
        retired[retired_count++] = recorder;
    pthread_mutex_unlock(&lock);
    if (!kept) {
        free(recorder->peers);
        free(recorder);
    }
}

__attribute__((destructor)) static void close_process(void)
{
    if (!header)
        return;
    if (hook_this_thread && hook_this_thread->recorder) {
        log_flush(hook_this_thread->recorder);
        update_thread(hook_this_thread->recorder);
    }
    ll_usage_update(header);
    __atomic_fetch_or(&header->flags, PROFILE_COMPLETE, __ATOMIC_RELAXED);
}

void recorder_set_rank(int rank, int world)
{
    header->rank = rank;
    header->world = world;
}

__attribute__((noinline)) static struct profile_call *
new_entry(struct recorder *recorder, const char *name, unsigned id, enum profile_class class)
{
    int saved = errno;
    struct profile_call *entry = ll_profile_append(&recorder->call_array, sizeof *entry);
    entry = entry ? entry : &recorder->spare;
    if (!recorder->first_chunk)
        recorder->first_chunk = recorder->call_array.chunk;
    entry->id = id;
    entry->class = class;
    snprintf(entry->name, sizeof entry->name, "%s", name);
    errno = saved;
    return entry;
}

/* The slot after the last is for all that find no room. */
static size_t find_slot(const struct recorder_slot *slots, size_t count, word handle)
{
    enum { PROBES = 32 };
    for (size_t i = 0, first = ll_hash(0, handle); i < PROBES; i++) {
        size_t slot = (first + i) % count;
        if (!slots[slot].entry || slots[slot].handle == handle)
            return slot;
    }
    return count;
}

struct profile_call *recorder_find_kernel(struct recorder *recorder, word handle)
{
    return recorder->kernels[find_slot(recorder->kernels, RECORD_KERNELS, handle)].entry;
}

struct profile_call *recorder_add_kernel(struct recorder *recorder, word handle, const char *name)
{
    size_t slot = find_slot(recorder->kernels, RECORD_KERNELS, handle);
    recorder->kernels[slot].handle = handle;
    name = slot == RECORD_KERNELS ? "(other kernels)" : name && *name ? name : "(unnamed kernel)";
    return recorder->kernels[slot].entry = new_entry(recorder, name, RECORD_CALLS, PROFILE_KERNEL);
}

void recorder_add_time(struct profile_call *entry, int64_t length, int64_t calls)
{
    entry->timed += calls;
    entry->total += length * calls;
    entry->histogram[ll_min(63 - __builtin_clzll((uint64_t)length | 1), PROFILE_BUCKETS - 1)] +=
        calls;
}

__attribute__((noinline)) static struct profile_peer *new_peer(struct recorder *recorder, int rank)
{
    int saved = errno;
    if (!recorder->peers && header->world > 0) {
        recorder->peers = calloc((size_t)header->world, sizeof(struct profile_peer *));
        recorder->peer_count = recorder->peers ? header->world : 0;
    }
    struct profile_peer *peer = NULL;
    if (rank < recorder->peer_count &&
        (peer = ll_profile_append(&recorder->peer_array, sizeof *peer))) {
        peer->rank = rank;
        recorder->peers[rank] = peer;
    }
    errno = saved;
    return peer;
}

static struct profile_peer *peer_of(struct recorder *recorder, int rank)
{
    if (rank < 0)
        return NULL;
    bool known = rank < recorder->peer_count && recorder->peers[rank];
    return known ? recorder->peers[rank] : new_peer(recorder, rank);
}

/* A run of empty polls is one event. */
static void trace(struct recorder *recorder, const struct record *record, int64_t length)
{
    const struct profile_chunk *chunk = recorder->event_array.chunk;
    struct profile_event *event = chunk ? (void *)((char *)(chunk + 1) + chunk->used) : NULL;
    if (record->empty && event && event[-1].id == record->id &&
        event[-1].peer == PROFILE_EMPTY_POLLS &&
        record->start - event[-1].start - event[-1].length < 20 * LL_US) {
        event[-1].length = record->end - event[-1].start;
        return;
    }
    bool room = atomic_fetch_sub_explicit(&trace_room, sizeof *event, memory_order_relaxed) > 0;
    if (!room || !(event = ll_profile_append(&recorder->event_array, sizeof *event))) {
        recorder->traces = false;
        __atomic_fetch_or(&header->flags, PROFILE_TRACE_FULL, __ATOMIC_RELAXED);
        return;
    }
    int peer = record->empty         ? PROFILE_EMPTY_POLLS
               : record->source >= 0 ? record->source
                                     : record->dest;
    *event = (struct profile_event){record->start, length, record->id, peer};
}

/* So that a killed process leaves figures that are nearly current. */
static void update(struct recorder *recorder)
{
    int64_t now = recorder_clock(recorder);
    recorder->next_update = now + ll_clamp(now, CALIBRATION, UPDATE_PERIOD);
    update_thread(recorder);
    if (now >= next_process_update) {
        next_process_update = now + ll_min(now, UPDATE_PERIOD);
        ll_usage_update(header);
    }
}

void recorder_add_region(struct recorder *recorder, const char *name, int64_t length)
{
    word handle = ll_hash_text(0, name);
    size_t index = find_slot(recorder->regions, RECORD_REGIONS, handle);
    struct recorder_slot *slot = &recorder->regions[index];
    if (!slot->entry) {
        name = index == RECORD_REGIONS ? "(other regions)" : *name ? name : "(unnamed region)";
        *slot =
            (struct recorder_slot){handle, new_entry(recorder, name, RECORD_CALLS, PROFILE_REGION)};
    }
    slot->entry->count++;
    recorder_add_time(slot->entry, length, 1);
    if (recorder_now(recorder) >= recorder->next_update)
        update(recorder);
}

__attribute__((noinline)) static void do_rarer_things(struct recorder *recorder,
                                                      const struct record *record, int64_t length)
{
    int saved = errno;
    if (recorder->traces)
        trace(recorder, record, length);
    if (recorder->logs)
        log_call(recorder, record);
    if (record->end >= recorder->next_update)
        update(recorder);
    errno = saved;
}

void recorder_leave(struct recorder *recorder, const struct record *record)
{
    struct profile_call *entry = recorder->calls[record->id];
    if (!entry) {
        const char *name = record->call->name;
        entry = recorder->calls[record->id] =
            new_entry(recorder, name + (name[0] == 'P'), record->id, record->class);
    }
    int64_t length = ll_max(0, record->end - record->start);
    entry->count++;
    entry->bytes += record->bytes;
    entry->empty += record->empty;
    entry->turns += record->turns;
    recorder_add_time(entry, length, 1 + record->stands_for);

    struct profile_peer *dest = peer_of(recorder, record->dest);
    struct profile_peer *awaited = record->source >= 0 ? peer_of(recorder, record->source) : dest;
    if (dest) {
        dest->messages++;
        dest->bytes += record->bytes;
    }
    if (awaited && record->class == PROFILE_BLOCKING)
        awaited->waited += length;
    if (recorder->traces || recorder->logs || record->end >= recorder->next_update)
        do_rarer_things(recorder, record, length);
    recorder->top = NULL;
}
