/* The process in which kernels run, so that one that crashes or hangs costs only its own trial.
 * The tuner's own process never opens a driver, since a driver does not survive fork(). */
#ifndef LULL_CMD_TUNE_SPEC_WORKER_H
#define LULL_CMD_TUNE_SPEC_WORKER_H

#include "cmd/tune/spec/kernel.h"

struct worker_request {
    double point[LULL_TUNE_MAX_PARAMETERS];
    bool sets_reference; /* keep this point's output as the expected one */
};

/* One comes when the device is ready, and one after each stage of a request. */
struct worker_reply {
    enum { WORKER_READY, WORKER_BUILT, WORKER_DONE } stage;
    int status;  /* if the device could not be made ready */
    bool broken; /* the device may be in any state; the worker must be replaced */
    char error[512];
    struct lull_device_info device;
    struct lull_sample sample;
};

/* Answers requests on a sequenced-packet socket until it is closed. */
_Noreturn void worker_serve(int channel, const struct kernel *kernel, const char *device,
                            int64_t timeout);

#endif
