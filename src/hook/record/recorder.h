/* Recording one thread's calls: the profile, the timeline and the call log. */
#ifndef LULL_HOOK_RECORD_RECORDER_H
#define LULL_HOOK_RECORD_RECORDER_H

#include "base/clock.h"
#include "hook/loader/call.h"
#include "hook/record/usage.h"
#include "hook/record/writer.h"

enum {
    RECORD_KERNELS = 512, /* further kernels share one entry */
    RECORD_REGIONS = 256, /* likewise */
    RECORD_SITES = 8192,  /* further ones are left out */
    RECORD_LOG_LINE = 1024,
};

struct recorder_slot {
    word handle;
    struct profile_call *entry;
};

struct recorder_site {
    word key;
    struct profile_site *entry;
};

/* The latest instants that have a moment: any, and those of groups, which may share a mark. */
struct recorder_marks {
    int64_t any, group[64];
};

struct recorder {
    /* The processor's counter is several times cheaper than the clock, and is tied to it often. */
    uint64_t anchor_ticks, scale;
    int64_t anchor, next_update;

    const word *top; /* just under the outermost call's arguments; NULL outside a call */
    word top_value;
    bool logs, traces;
    unsigned untimed; /* polls to leave untimed before the next sample */

    struct profile_moments *moments;
    struct {
        struct profile_moment run; /* of empty polls; its `site` is 0 outside one */
        int64_t inside;
    } polls;
    struct recorder_marks marks;

    struct recorder_site sites[RECORD_SITES];
    struct recorder_slot kernels[RECORD_KERNELS + 1], regions[RECORD_REGIONS + 1];
    struct profile_peer **peers;
    int peer_count;
    struct ll_profile_array call_array, peer_array, event_array, site_array;
    struct profile_chunk *first_chunk;
    struct ll_thread_usage usage; /* as of the latest update of that chunk */
    struct profile_call spare;    /* takes the counts when there is no file, or no room in it */

    struct {
        const struct hook_call *call;
        int64_t count, since, until;
    } folded;                        /* the log's current run of empty polls */
    char lines[2 * RECORD_LOG_LINE]; /* not yet written: that run's, and the call's that ends it */
    size_t lines_used;
    bool *unlogged; /* by --log-names, for each id */

    struct profile_call *calls[]; /* for each id */
};

/* Made on first use. NULL if the settings ask for no recording. */
struct recorder *recorder_of_thread(void);

/* Nanoseconds since the recording began. */
int64_t recorder_clock(struct recorder *recorder);
static inline int64_t recorder_now(struct recorder *recorder)
{
#if defined(__x86_64__)
    uint64_t ticks = __builtin_ia32_rdtsc() - recorder->anchor_ticks;
    if (recorder->scale && ticks < UINT32_MAX)
        return recorder->anchor + (int64_t)(ticks * recorder->scale >> 24);
#endif
    return recorder_clock(recorder);
}

/* False for a call that a runtime or a tool makes within the program's own. */
__attribute__((no_sanitize("address"))) static inline bool
recorder_enter(struct recorder *recorder, const struct hook_site *site)
{
    if (recorder->top >= site->stack && *recorder->top == recorder->top_value)
        return false;
    recorder->top = site->stack - 1;
    recorder->top_value = *recorder->top;
    return true;
}

/* What a call did. Zero or negative where it does not apply. */
struct record {
    const struct hook_call *call;
    enum profile_class class;
    const word *args;
    word result;
    int64_t start, end, bytes, turns;
    int dest, source;    /* ranks in the world */
    bool empty;          /* a poll that found nothing */
    unsigned stands_for; /* further polls that went untimed */
    const char *kernel;
    bool on_device;
    bool communicates; /* with other ranks; then these are as in a struct profile_moment: */
    enum profile_moment_kind awaits;
    uint64_t who;
};

/* Whether a call that ends now needs more than counting. */
static inline bool recorder_has_chores(const struct recorder *recorder, int64_t now)
{
    return recorder->traces || recorder->logs || now >= recorder->next_update;
}

/* Ends the call that recorder_enter() began. Keeps errno. */
void recorder_leave(struct recorder *recorder, const struct record *record);

/* The entry of a kernel, or NULL if it is new; then add it. */
struct profile_call *recorder_find_kernel(struct recorder *recorder, word handle);
struct profile_call *recorder_add_kernel(struct recorder *recorder, word handle, const char *name);
void recorder_add_time(struct profile_call *entry, int64_t length, int64_t calls);

void recorder_add_region(struct recorder *recorder, const char *name, int64_t length);

void recorder_set_rank(int rank, int world);

#endif
