/* The stand-in CUDA driver's contexts. Their flags behave as driver 580's were seen to. */
#include "cuda_model.h"

#include <stdlib.h>

enum { DEVICES = 2, KNOWN_FLAGS = 0xff };

struct context {
    _Atomic unsigned flags;
    int device;
    unsigned device_flags; /* these two are a primary context's */
    int users;
};

static struct context primaries[DEVICES] = {{.device = 0}, {.device = 1}};
static _Thread_local struct context *current, *pushed_from;

/* A thread without a context gets the first device's, as the runtime would see to. */
unsigned model_schedule(void)
{
    return (current ? current : primaries)->flags & SCHEDULE_MASK;
}

static bool valid(unsigned flags)
{
    return flags <= KNOWN_FLAGS && __builtin_popcount(flags & SCHEDULE_MASK) <= 1;
}

static bool exists(int device)
{
    return device >= 0 && device < DEVICES;
}

int cuDevicePrimaryCtxRetain(struct context **context, int device)
{
    if (!exists(device))
        return INVALID_DEVICE;
    *context = &primaries[device];
    primaries[device].users++;
    return 0;
}

int cuDevicePrimaryCtxReset_v2(int device)
{
    primaries[device] = (struct context){.device = device};
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device)
{
    return --primaries[device].users ? 0 : cuDevicePrimaryCtxReset_v2(device);
}

int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags)
{
    if (!exists(device))
        return INVALID_DEVICE;
    if (!valid(flags) || flags & MAP_HOST)
        return INVALID_VALUE;
    primaries[device].flags = primaries[device].device_flags = flags;
    return 0;
}

int cuDevicePrimaryCtxSetFlags(int device, unsigned flags)
{
    return exists(device) && primaries[device].users ? PRIMARY_ACTIVE
                                                     : cuDevicePrimaryCtxSetFlags_v2(device, flags);
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active)
{
    if (!exists(device))
        return INVALID_DEVICE;
    *flags = primaries[device].device_flags;
    *active = primaries[device].users > 0;
    return 0;
}

int cuCtxCreate_v2(struct context **context, unsigned flags, int device)
{
    if (!valid(flags))
        return INVALID_VALUE;
    *context = current = calloc(1, sizeof *current);
    if (!current)
        abort();
    *current = (struct context){.flags = flags, .device = device};
    return 0;
}

int cuCtxDestroy_v2(struct context *context)
{
    if (context == current)
        current = NULL;
    free(context);
    return 0;
}

int cuCtxSetFlags(unsigned flags)
{
    if (!current || !valid(flags))
        return current ? INVALID_VALUE : INVALID_CONTEXT;
    current->flags = flags;
    return 0;
}

int cuCtxGetFlags(unsigned *flags)
{
    if (current)
        *flags = current->flags | MAP_HOST;
    return current ? 0 : INVALID_CONTEXT;
}

int cuCtxGetDevice(int *device)
{
    if (current)
        *device = current->device;
    return current ? 0 : INVALID_CONTEXT;
}

// clang-format off
int cuCtxSetCurrent(struct context *context) { current = context; return 0; }
int cuCtxGetCurrent(struct context **context) { *context = current; return 0; }
int cuCtxPushCurrent_v2(struct context *context) { pushed_from = current; current = context; return 0; }
int cuCtxPopCurrent_v2(struct context **context) { *context = current; current = pushed_from; return 0; }
// clang-format on
