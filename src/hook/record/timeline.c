/* The timeline: an event for each call, until the process's limit is reached. */
#include "hook/record/parts.h"

static _Atomic int64_t bytes_left;

void timeline_open(void)
{
    bytes_left = ll_setting(LL_SET_TRACE_LIMIT) << 20;
}

/* A run of empty polls is one event. */
void timeline_add(struct recorder *recorder, const struct record *record, int64_t length)
{
    const struct profile_chunk *chunk = recorder->event_array.chunk;
    struct profile_event *event = chunk ? (void *)((char *)(chunk + 1) + chunk->used) : NULL;
    if (record->empty && event && event[-1].id == record->call->id &&
        event[-1].peer == PROFILE_EMPTY_POLLS &&
        record->start - event[-1].start - event[-1].length < 20 * LL_US) {
        event[-1].length = record->end - event[-1].start;
        return;
    }
    bool room = atomic_fetch_sub_explicit(&bytes_left, sizeof *event, memory_order_relaxed) > 0;
    if (!room || !(event = ll_profile_append(&recorder->event_array, sizeof *event))) {
        recorder->traces = false;
        __atomic_fetch_or(&recorder_header()->flags, PROFILE_TRACE_FULL, __ATOMIC_RELAXED);
        return;
    }
    int peer = record->empty         ? PROFILE_EMPTY_POLLS
               : record->source >= 0 ? record->source
                                     : record->dest;
    *event = (struct profile_event){record->start, length, record->call->id, peer};
}
