/* Reading a call's parameter list, as the tables spell it: "Xname Xname ...". */
#ifndef LULL_HOOK_LOADER_PARAMS_H
#define LULL_HOOK_LOADER_PARAMS_H

#include "hook/loader/call.h"

enum hook_kind {
    HOOK_INT = 'i',
    HOOK_LONG = 'l',
    HOOK_POINTER = 'p',
    HOOK_STRING = 's',
    HOOK_INT_OUT = 'o',
    HOOK_HANDLE = 'h',
    HOOK_QUEUE = 'Q', /* a CUDA stream or an OpenCL queue */
    HOOK_BYTES = 'b',
    /* MPI and OpenSHMEM */
    HOOK_COUNT = 'n',      /* of the first HOOK_DATATYPE after it */
    HOOK_LONG_COUNT = 'N', /* the same, as an MPI_Count */
    HOOK_DATATYPE = 'T',
    HOOK_COMM = 'C',
    HOOK_WINDOW = 'W',
    HOOK_DEST = 'D', /* also the target of a one-sided call */
    HOOK_SOURCE = 'S',
    HOOK_TAG = 't',
    HOOK_STATUS = 'U', /* one status, not an array */
    HOOK_FLAG = 'F',   /* an int that the call sets to 0 if it found nothing */
};

/* The position of the first parameter of this kind, or -1. */
int hook_param_of_kind(const struct hook_call *call, enum hook_kind kind);

/* The position of the parameter with this name, or -1. */
int hook_param_named(const struct hook_call *call, const char *name);

void hook_find_layout(struct hook_call *call);

/* The positions that are asked for on every call, found once. */
static inline const struct hook_layout *hook_layout_of(const struct hook_call *call)
{
    if (!atomic_load_explicit(&call->has_layout, memory_order_acquire))
        hook_find_layout((struct hook_call *)call); /* No table is really constant. */
    return &call->layout;
}

#endif
