/* Watching a CUDA stream, event or context until its work is done. */
#include "hook/cuda/cuda.h"

struct cuda_probe {
    struct hook_probe base;
    const struct cuda_driver *driver;
    const struct hook_thread *thread;
    enum cuda_role role;
    word object;
    word own_event;
};

static bool create_event(struct cuda_probe *probe, unsigned flags)
{
    return !HOOK_CALL(probe->driver->event_create, (word)&probe->own_event,
                      flags | DRIVER_EVENT_UNTIMED);
}

static void close_probe(struct hook_probe *base)
{
    struct cuda_probe *probe = (struct cuda_probe *)base;
    if (probe->own_event)
        HOOK_CALL(probe->driver->event_destroy, probe->own_event);
    probe->own_event = 0;
}

static bool watch_own_event(struct cuda_probe *probe, void *record, word first, word second)
{
    if (HOOK_CALL(record, first, second)) {
        close_probe(&probe->base);
        return false;
    }
    probe->role = CUDA_SYNC_EVENT;
    probe->object = probe->own_event;
    return true;
}

/* A context has no query call. Drivers from 12.5 can record an event for all its work; on older
 * ones, the stream of this thread's last launch stands in, and the real call waits for the rest. */
static bool watch_context(struct cuda_probe *probe, unsigned flags)
{
    const struct cuda_driver *driver = probe->driver;
    word current = 0;
    if (HOOK_CALL(driver->context_current, (word)&current) || !current ||
        (probe->object && probe->object != current))
        return false;
    if (driver->context_record_event && create_event(probe, flags) &&
        watch_own_event(probe, driver->context_record_event, current, probe->own_event))
        return true;
    probe->role = CUDA_SYNC_STREAM;
    probe->object = probe->thread->cuda_last.stream;
    return probe->thread->cuda_last.era == cuda_era;
}

static bool open_probe(struct hook_probe *base)
{
    struct cuda_probe *probe = (struct cuda_probe *)base;
    unsigned flags = hook_mode() == LL_MODE_BLOCK ? DRIVER_EVENT_BLOCKING : 0;
    if (cuda_captures) {
        ll_self_passed(LL_PASS_CUDA_CAPTURE);
        return false;
    }
    if (!probe->driver || (probe->role == CUDA_SYNC_CONTEXT && !watch_context(probe, flags))) {
        ll_self_passed(LL_PASS_CUDA_UNTRACKED);
        return false;
    }
    if (flags && probe->role == CUDA_SYNC_STREAM && create_event(probe, flags))
        watch_own_event(probe, probe->driver->event_record, probe->own_event, probe->object);
    if (flags && probe->own_event)
        HOOK_CALL(probe->driver->event_synchronize, probe->own_event);
    return true;
}

/* Any query can spoil a capture that the program's own call would have left alone. */
static bool is_busy(struct hook_probe *base)
{
    const struct cuda_probe *probe = (struct cuda_probe *)base;
    void *query =
        probe->role == CUDA_SYNC_EVENT ? probe->driver->event_query : probe->driver->stream_query;
    return !cuda_captures && HOOK_CALL(query, probe->object) == DRIVER_NOT_READY;
}

word cuda_wait(struct hook_thread *thread, enum cuda_role role, word object,
               enum hook_blocking blocking, struct hook_call *call, const word *args)
{
    struct cuda_probe probe = {
        {open_probe, is_busy, close_probe}, cuda_driver(call), thread, role, object, 0};
    return hook_device_wait(&thread->cuda_work, LL_API_CUDA, blocking, &probe.base, call, args);
}
