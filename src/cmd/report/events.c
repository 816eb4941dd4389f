/* Streaming one process's timeline, a chunk at a time. */
#include "cmd/report/run_data.h"

#include "cmd/common/explain/chunks.h"

enum { MOST_IDS = 4096 };

struct stream {
    const struct profile_call *call[MOST_IDS];
    int64_t offset;
    ll_event_fn visit;
    void *context;
};

static bool visit_chunk(void *context, const struct profile_chunk *chunk, void *data)
{
    const struct stream *stream = context;
    struct profile_event *events = data;
    for (size_t i = 0; chunk->kind == PROFILE_EVENTS && i < chunk->used / sizeof *events; i++) {
        struct profile_event *event = &events[i];
        if (!ll_profile_plausible((int64_t[]){event->start, event->length}, 2))
            return false;
        /* A killed process may have claimed an event and not filled it. */
        if (event->id >= MOST_IDS || !stream->call[event->id] || (!event->start && !event->length))
            continue;
        event->start += stream->offset;
        stream->visit(stream->context, chunk->thread, stream->call[event->id], event);
    }
    return true;
}

int ll_process_events(const struct ll_run_data *run, const struct ll_process_data *process,
                      ll_event_fn visit, void *context)
{
    struct stream stream = {.offset = process->header.start_realtime - run->start_realtime,
                            .visit = visit,
                            .context = context};
    LL_EACH (call, process->calls)
        if (call->id < MOST_IDS)
            stream.call[call->id] = call;
    struct profile_header header;
    return process->events
               ? ll_profile_walk(process->path, &header, 1U << PROFILE_EVENTS, visit_chunk, &stream)
               : 0;
}
