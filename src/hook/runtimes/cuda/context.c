/* Asking the driver for turns. It calls sched_yield in the waits of a context whose scheduling flag
 * says so. Lull sets that flag where the program leaves the driver to spin, and shows the program
 * its own flags when it asks. */
#include "hook/runtimes/cuda/cuda.h"

#include "hook/loader/params.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

_Atomic uint64_t cuda_context_era;

/* A scheduling flag as the program set it, and as the driver got it. */
struct schedule {
    unsigned asked, given;
};

/* Green contexts have the flags of their device's primary one. The device keeps flags for that one
 * too, which cuCtxSetFlags does not change, and a reset clears both. */
struct context {
    struct context *next;
    word handle; /* 0 until it is known */
    int device;  /* CREATED, or the device whose primary context this is */
    struct schedule own, of_device;
};
enum { CREATED = -1 };

/* Never held while a context is made or destroyed, which takes long. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct context *contexts;
static _Atomic int followed_mode = LL_MODE_AUTO;
static _Atomic bool program_yields;

__attribute__((hot)) enum hook_yield cuda_on_yield(const void *caller, const void *stack)
{
    if (!ll_code_holds(&cuda_code, caller) || !hook_device() || !cuda_thread())
        return HOOK_NOT_MINE;
    /* A driver that yields only because Lull told it to need not really. */
    bool would_spin = !program_yields && followed_mode != LL_MODE_OFF;
    return hook_device_turn(hook_this_device, caller, stack, false) || would_spin ? HOOK_PAUSED
                                                                                  : HOOK_YIELD;
}

static unsigned with_schedule(unsigned flags, unsigned schedule)
{
    return (flags & ~DRIVER_SCHEDULE_MASK) | schedule;
}

/* A flag that asks to block stays, and so does an invalid one. */
static struct schedule choose(unsigned flags)
{
    unsigned asked = flags & DRIVER_SCHEDULE_MASK;
    enum ll_mode mode = hook_mode();
    if (asked == DRIVER_SCHEDULE_YIELD)
        program_yields = true;
    if (asked > DRIVER_SCHEDULE_YIELD || mode == LL_MODE_OFF)
        return (struct schedule){asked, asked};
    return (struct schedule){asked,
                             mode == LL_MODE_BLOCK ? DRIVER_SCHEDULE_BLOCK : DRIVER_SCHEDULE_YIELD};
}

static unsigned as_asked(struct schedule schedule, unsigned flags)
{
    return (flags & DRIVER_SCHEDULE_MASK) == schedule.given ? with_schedule(flags, schedule.asked)
                                                            : flags;
}

/* The link to the primary context of `device`, or with CREATED to the context `handle`. */
static struct context **link_to(int device, word handle)
{
    struct context **link = &contexts;
    while (*link && ((*link)->device != device || (device == CREATED && (*link)->handle != handle)))
        link = &(*link)->next;
    return link;
}

/* NULL if there is no memory. */
static struct context *primary(int device)
{
    struct context **link = device < 0 ? NULL : link_to(device, 0);
    if (link && !*link && (*link = calloc(1, sizeof **link)))
        (*link)->device = device;
    return link ? *link : NULL;
}

static struct context *current(const struct cuda_driver *driver)
{
    word handle = 0;
    int device = -1;
    if (HOOK_CALL(driver->context_current, (word)&handle) || !handle)
        return NULL;
    struct context *created = *link_to(CREATED, handle);
    if (!created)
        HOOK_CALL(driver->context_device, (word)&device);
    return created ? created : primary(device);
}

static word pass_with_schedule(struct hook_call *call, const word *args, unsigned schedule)
{
    word changed[6] = {args[0], args[1], args[2], args[3], args[4]};
    int at = hook_param_named(call, "flags");
    changed[at] = with_schedule((unsigned)args[at], schedule);
    return hook_pass(call, changed);
}

static word retain_primary(const struct cuda_driver *driver, struct hook_call *call,
                           const word *args)
{
    int device = (int)args[hook_param_named(call, "device")], active = 0;
    unsigned flags = 0;
    pthread_mutex_lock(&lock);
    bool known = !HOOK_CALL(driver->primary_state, device, (word)&flags, (word)&active);
    struct context *context = known ? primary(device) : NULL;
    if (context && !(active && context->handle)) {
        struct schedule schedule = choose(as_asked(context->of_device, flags));
        unsigned wanted = with_schedule(flags, schedule.given);
        if (wanted == flags || !HOOK_CALL(driver->primary_set_flags, device, wanted))
            context->own = context->of_device = schedule;
    }
    pthread_mutex_unlock(&lock);
    word result = hook_pass(call, args);
    pthread_mutex_lock(&lock);
    if (context && !(int)result && hook_param_named(call, "context") == 0)
        context->handle = *(const word *)args[0];
    pthread_mutex_unlock(&lock);
    return result;
}

static void keep(struct context *context)
{
    pthread_mutex_lock(&lock);
    context->next = contexts;
    contexts = context;
    pthread_mutex_unlock(&lock);
}

static word create(struct hook_call *call, const word *args)
{
    struct context *context = calloc(1, sizeof *context);
    if (!context)
        return hook_pass(call, args);
    context->device = CREATED;
    context->own = choose((unsigned)args[hook_param_named(call, "flags")]);
    word result = pass_with_schedule(call, args, context->own.given);
    if ((int)result) {
        free(context);
        return result;
    }
    context->handle = *(const word *)args[0];
    keep(context);
    return result;
}

static word destroy(struct hook_call *call, const word *args)
{
    pthread_mutex_lock(&lock);
    struct context **link = link_to(CREATED, args[0]), *context = *link;
    if (context)
        *link = context->next;
    pthread_mutex_unlock(&lock);
    word result = hook_pass(call, args);
    if (context && (int)result)
        keep(context);
    else
        free(context);
    return result;
}

static word set_flags(struct context *context, struct hook_call *call, const word *args)
{
    if (!context)
        return hook_pass(call, args);
    struct schedule schedule = choose((unsigned)args[call->arity - 1]);
    word result = pass_with_schedule(call, args, schedule.given);
    if (!(int)result)
        context->own = schedule;
    if (!(int)result && call->role == CUDA_SET_PRIMARY_FLAGS)
        context->of_device = schedule;
    return result;
}

static word get_flags(const struct context *context, struct hook_call *call, const word *args)
{
    word result = hook_pass(call, args);
    bool of_device = call->role == CUDA_GET_PRIMARY_FLAGS;
    unsigned *flags = (unsigned *)args[of_device];
    if (context && !(int)result && flags)
        *flags = as_asked(of_device ? context->of_device : context->own, *flags);
    return result;
}

static word act(const struct cuda_driver *driver, struct hook_call *call, const word *args)
{
    switch (call->role) {
    case CUDA_RETAIN_PRIMARY:
        return retain_primary(driver, call, args);
    case CUDA_CREATE_CONTEXT:
        return create(call, args);
    case CUDA_DESTROY_CONTEXT:
        cuda_context_era++;
        return destroy(call, args);
    case CUDA_RELEASE_PRIMARY:
        cuda_context_era++;
        return hook_pass(call, args);
    default:
        break;
    }
    pthread_mutex_lock(&lock);
    struct context *context = call->arity > 1 ? primary((int)args[0]) : current(driver);
    word result = call->role == CUDA_SET_FLAGS || call->role == CUDA_SET_PRIMARY_FLAGS
                      ? set_flags(context, call, args)
                      : get_flags(context, call, args);
    pthread_mutex_unlock(&lock);
    return result;
}

word cuda_context_call(struct hook_call *call, const word *args)
{
    /* Another tool may make calls of its own within Lull's or the program's. */
    static LL_THREAD_LOCAL bool inside;
    if (inside)
        return hook_pass(call, args);
    int saved = errno;
    const struct cuda_driver *driver = cuda_driver(call);
    cuda_follow_mode(call);
    errno = saved;
    inside = true;
    word result = act(driver, call, args);
    inside = false;
    return result;
}

static void reschedule(const struct cuda_driver *driver, struct context *context)
{
    unsigned flags = 0;
    if (!context->handle || HOOK_CALL(driver->context_push, context->handle))
        return;
    if (!HOOK_CALL(driver->context_flags, (word)&flags)) {
        struct schedule schedule = choose(as_asked(context->own, flags));
        unsigned wanted = with_schedule(flags, schedule.given);
        if (wanted != flags && !HOOK_CALL(driver->context_set_flags, wanted & ~DRIVER_MAP_HOST))
            context->own = schedule;
    }
    HOOK_CALL(driver->context_pop, (word) & (word){0});
}

void cuda_follow_mode(const struct hook_call *call)
{
    int mode = hook_mode();
    if (mode == followed_mode || atomic_exchange(&followed_mode, mode) == mode)
        return;
    int saved = errno;
    const struct cuda_driver *driver = cuda_driver(call);
    pthread_mutex_lock(&lock);
    for (struct context *context = contexts; context; context = context->next)
        reschedule(driver, context);
    pthread_mutex_unlock(&lock);
    errno = saved;
}
