/* The process's profile, and the life of each thread's recorder in it. */
#include "hook/record/parts.h"

#include "base/aside.h"
#include "hook/record/usage.h"
#include "hook/waiting/thread.h"

#include <pthread.h>
#include <stdlib.h>

#define UPDATE_PERIOD (250 * LL_MS)
/* Past this many, a new thread carries on in the entries of one that has ended. */
enum { THREADS_KEPT_APART = 256, MOST_RETIRED = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool opened;
static struct profile_header *header, unsaved;
static _Atomic int64_t next_process_update;
static int created, retired_count;
static struct recorder *retired[MOST_RETIRED];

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
    const char *folder = ll_setting(LL_SET_OUT) ? ll_setting_text(LL_SET_OUT) : NULL;
    header = folder ? ll_profile_open(folder) : NULL;
    if (!header && folder)
        ll_self_passed(LL_PASS_UNRECORDED);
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
    *(struct recorder **)result = recorder;
}

struct recorder *recorder_create(void)
{
    struct recorder *recorder = NULL;
    if (ll_setting(LL_SET_OUT) || ll_setting(LL_SET_LOG_CALLS))
        ll_aside(create, &recorder);
    return recorder;
}

static void update_chunk(void *chunk)
{
    ll_usage_update_thread(chunk);
}

static void update_thread(struct recorder *recorder)
{
    if (recorder->first_chunk)
        ll_aside(update_chunk, recorder->first_chunk);
}

static void update_header(void *unused)
{
    (void)unused;
    ll_usage_update(header);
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
