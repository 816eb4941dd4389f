/* The process's profile, and the life of each thread's recorder in it. */
#include "hook/record/parts.h"

#include "base/aside.h"
#include "hook/loader/start.h"
#include "hook/loader/state.h"
#include "hook/record/usage.h"

#include <pthread.h>
#include <stdlib.h>

#define UPDATE_PERIOD (250 * LL_MS)
/* Past this many, a new thread carries on in the entries of one that has ended. */
enum { THREADS_KEPT_APART = 256, MOST_RETIRED = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool opened;
HOOK_WARM static struct profile_header *header;
static struct profile_header unsaved;
static _Atomic int64_t next_process_update;
static int created, retired_count;
static struct recorder *retired[MOST_RETIRED];
static LL_THREAD_LOCAL struct recorder **own; /* A recorder may outlast its thread. */

/* The child must not count into its parent's file. */
static void forget_in_child(void)
{
    pthread_mutex_init(&lock, NULL);
    opened = false;
    header = NULL;
    created = retired_count = 0;
}

static void open_process(void)
{
    static bool watching_forks;
    if (!watching_forks)
        pthread_atfork(NULL, NULL, forget_in_child);
    watching_forks = opened = true;
    const char *folder = ll_setting(LL_SET_OUT) ? ll_setting_text(LL_SET_OUT) : NULL;
    header = folder ? ll_profile_open(folder) : NULL;
    if (!header && folder)
        ll_self()->unrecorded = true;
    header = header ? header : &unsaved;
    ll_usage_start(header);
    recorder_start_clock();
    next_process_update = 0;
    timeline_open();
    if (ll_setting(LL_SET_LOG_CALLS))
        log_file_open(folder);
}

static void create(void *result)
{
    pthread_mutex_lock(&lock);
    if (!opened)
        open_process();
    struct recorder *recorder = NULL;
    size_t ids = hook_id_limit();
    if (++created > THREADS_KEPT_APART && retired_count) {
        recorder = retired[--retired_count];
    } else if ((recorder = calloc(1, sizeof *recorder + ids * (sizeof(void *) + sizeof(bool))))) {
        recorder->unlogged = (bool *)&recorder->calls[ids];
        recorder->call_array.kind = PROFILE_CALLS;
        recorder->peer_array.kind = PROFILE_PEERS;
        recorder->event_array.kind = PROFILE_EVENTS;
        recorder->site_array.kind = PROFILE_SITES;
        recorder->logs = ll_setting(LL_SET_LOG_CALLS);
        recorder->traces = ll_setting(LL_SET_TRACE);
    }
    pthread_mutex_unlock(&lock);
    if (recorder)
        recorder->usage = ll_usage_of_thread();
    *(struct recorder **)result = recorder;
}

static void update_chunk(void *context)
{
    struct recorder *recorder = context;
    struct ll_thread_usage now = ll_usage_of_thread();
    recorder->first_chunk->runnable += ll_max(0, now.runnable - recorder->usage.runnable);
    recorder->first_chunk->migrations += ll_max(0, now.migrations - recorder->usage.migrations);
    recorder->usage = now;
}

static void update_thread(struct recorder *recorder)
{
    if (recorder->first_chunk)
        ll_aside(update_chunk, recorder);
}

static void update_header(void *unused)
{
    (void)unused;
    ll_usage_update(header);
    struct ll_board *board = __atomic_load_n(&hook_board, __ATOMIC_ACQUIRE);
    __atomic_store_n(&board->waited, ll_self()->tally.waited, __ATOMIC_RELAXED);
    __atomic_store_n(&board->given_back, ll_self()->tally.given_back, __ATOMIC_RELAXED);
}

static void destroy(void *holder)
{
    struct recorder *recorder = *(struct recorder **)holder;
    if (!recorder)
        return;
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

struct recorder *recorder_of_thread(void)
{
    if (!own && (ll_setting(LL_SET_OUT) || ll_setting(LL_SET_LOG_CALLS)) &&
        hook_state_create(&own, sizeof(void *), destroy))
        ll_aside(create, own);
    return own ? *own : NULL;
}

__attribute__((destructor)) static void close_process(void)
{
    if (!header)
        return;
    if (own && *own) {
        log_flush(*own);
        update_thread(*own);
    }
    ll_aside(update_header, NULL);
    __atomic_fetch_or(&header->flags, PROFILE_COMPLETE, __ATOMIC_RELAXED);
}

void recorder_set_rank(int rank, int world)
{
    header->rank = rank;
    header->world = world;
}

struct profile_header *recorder_header(void)
{
    return header;
}

void recorder_update(struct recorder *recorder)
{
    int64_t now = recorder_clock(recorder);
    recorder->next_update = now + ll_clamp(now, RECORD_CALIBRATION, UPDATE_PERIOD);
    update_thread(recorder);
    if (now >= next_process_update) {
        next_process_update = now + ll_min(now, UPDATE_PERIOD);
        ll_aside(update_header, NULL);
    }
}
