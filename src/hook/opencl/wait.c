/* Watching an OpenCL queue or events until their work is done, on runtimes that would spin.
 * It polls: NVIDIA's event callbacks come milliseconds late and leave a thread spinning. */
#include "hook/opencl/opencl.h"

#include "hook/once.h"

enum { NVIDIA = 0x10de, SPINS_TO_CONVICT = 3 };
#define TELLING_WAIT (2 * LL_MS)

static struct {
    void *event_info, *queue_info, *device_info, *marker, *flush, *release;
} loader;
static struct hook_once loading;

/* Long waits in which a runtime other than NVIDIA's used most of a core, less those where not. */
static _Atomic int spins;

struct opencl_probe {
    struct hook_probe base;
    struct opencl_target target;
    word marker;
    bool timing; /* the runtime's own wait is being measured */
    int64_t wall, cpu;
};

static bool load(const void *inside)
{
    loader.event_info = hook_find("clGetEventInfo", inside);
    loader.queue_info = hook_find("clGetCommandQueueInfo", inside);
    loader.device_info = hook_find("clGetDeviceInfo", inside);
    loader.marker = hook_find("clEnqueueMarker", inside);
    loader.flush = hook_find("clFlush", inside);
    loader.release = hook_find("clReleaseEvent", inside);
    return loader.event_info && loader.queue_info && loader.device_info && loader.marker &&
           loader.flush && loader.release;
}

/* A property of `size` bytes; 0 on any error. */
static word property(void *function, word object, unsigned name, size_t size)
{
    word value = 0;
    return object && !HOOK_CALL(function, object, name, size, (word)&value) ? value : 0;
}

static word queue_of(word event)
{
    return property(loader.event_info, event, OPENCL_EVENT_QUEUE, sizeof(word));
}

static bool runtime_spins(const struct opencl_target *target)
{
    word queue = target->queue || !target->event_count ? target->queue : queue_of(*target->events);
    word device = property(loader.queue_info, queue, OPENCL_QUEUE_DEVICE, sizeof(word));
    return spins >= SPINS_TO_CONVICT ||
           property(loader.device_info, device, OPENCL_DEVICE_VENDOR_ID, sizeof(int)) == NVIDIA;
}

static void close_probe(struct hook_probe *base)
{
    const struct opencl_probe *probe = (struct opencl_probe *)base;
    if (probe->marker)
        HOOK_CALL(loader.release, probe->marker);
}

static bool open_probe(struct hook_probe *base)
{
    struct opencl_probe *probe = (struct opencl_probe *)base;
    const struct opencl_target *target = &probe->target;
    enum ll_mode mode = hook_mode();
    if (mode == LL_MODE_BLOCK || (mode == LL_MODE_AUTO && !runtime_spins(target))) {
        probe->timing = mode == LL_MODE_AUTO;
        probe->wall = ll_now();
        probe->cpu = ll_clock(CLOCK_THREAD_CPUTIME_ID);
        return false;
    }
    if (target->queue && HOOK_CALL(loader.marker, target->queue, (word)&probe->marker)) {
        ll_self_passed(LL_PASS_OPENCL_NO_EVENT);
        return false;
    }
    /* The real call would flush; work that is not flushed need never start. */
    word flushed = target->queue;
    if (flushed)
        HOOK_CALL(loader.flush, flushed);
    for (unsigned i = 0; i < target->event_count; i++) {
        word queue = queue_of(target->events[i]);
        if (queue && queue != flushed)
            HOOK_CALL(loader.flush, flushed = queue);
    }
    return true;
}

/* Positive while queued or running, 0 when complete, negative on an error. */
static int status_of(word event)
{
    int status = -1;
    HOOK_CALL(loader.event_info, event, OPENCL_EVENT_STATUS, sizeof status, (word)&status);
    return status;
}

static bool is_busy(struct hook_probe *base)
{
    struct opencl_probe *probe = (struct opencl_probe *)base;
    struct opencl_target *left = &probe->target;
    for (; left->event_count; left->event_count--, left->events++) {
        int status = status_of(*left->events);
        if (status)
            return status > 0;
    }
    return probe->marker && status_of(probe->marker) > 0;
}

static void judge_runtime(const struct opencl_probe *probe)
{
    int64_t wall = ll_now() - probe->wall;
    if (wall < TELLING_WAIT)
        return;
    ll_self_passed(LL_PASS_OPENCL_CHEAP);
    if ((ll_clock(CLOCK_THREAD_CPUTIME_ID) - probe->cpu) * 4 > wall * 3)
        spins++;
    else if (spins > 0)
        spins--;
}

word opencl_wait(struct hook_thread *thread, struct opencl_target target,
                 enum hook_blocking blocking, struct hook_call *call, const word *args)
{
    word result;
    if (hook_brief_wait(&thread->opencl_work, LL_API_OPENCL, call, args, &result))
        return result;
    /* A malformed list must meet the runtime's own error at once. */
    if (!hook_load_once(&loading, load, call->real) || !target.event_count != !target.events)
        return hook_pass(call, args);
    /* In an out-of-order queue, a transfer waits for its own list only. */
    if (blocking != HOOK_SYNCHRONISES &&
        property(loader.queue_info, target.queue, OPENCL_QUEUE_PROPERTIES, sizeof(uint64_t)) &
            OPENCL_QUEUE_OUT_OF_ORDER)
        target.queue = 0;

    struct opencl_probe probe = {.base = {open_probe, is_busy, close_probe}, .target = target};
    result =
        hook_device_wait(&thread->opencl_work, LL_API_OPENCL, blocking, &probe.base, call, args);
    /* A transfer's own copying would look like spinning. */
    if (probe.timing && blocking == HOOK_SYNCHRONISES)
        judge_runtime(&probe);
    return result;
}
