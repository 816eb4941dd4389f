/* What `lull run` and its witness say to each other, over the witness's standard input. */
#ifndef LULL_CMD_RUN_WITNESS_PROTOCOL_H
#define LULL_CMD_RUN_WITNESS_PROTOCOL_H

#include <sys/types.h>

#define WITNESS_PROGRAM "signal-witness"

struct witness_request {
    enum {
        WITNESS_ASK,  /* Did `pid` send you `signal` too? The answer is one bool. */
        WITNESS_WAKE, /* I am about to stop: continue me once `pid` is no longer stopped. */
    } kind;
    int signal;
    pid_t pid;
};

#endif
