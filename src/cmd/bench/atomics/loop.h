/* A loop: one way to post a window of operations and to wait for them. */
#ifndef LULL_CMD_BENCH_ATOMICS_LOOP_H
#define LULL_CMD_BENCH_ATOMICS_LOOP_H

#include "cmd/bench/atomics/atomics.h"
#include "lib/remote/transport.h"

struct step {
    uint64_t offset, value;
};

struct loop {
    const struct atomics_case *test;
    struct lull_remote *remote;
    int target;
    uint64_t *olds; /* room for a window's fetched values */
    void *buffer;   /* of a put or a get */
    void *state;    /* the loop's own */
};

/* Compare-and-swap expects zero. All return 0 or a negative errno. */
struct loop_ops {
    int (*start)(struct loop *); /* or NULL */
    int (*post)(struct loop *, const struct step *steps, int count);
    int (*wait)(struct loop *);  /* until they are done at the target */
    void (*stop)(struct loop *); /* or NULL */
    /* The reason, if any; or NULL. */
    const char *(*cannot_run)(const struct lull_remote *, const struct atomics_case *);
};

/* Through the public API. */
extern const struct loop_ops engine_loop, claim_loop;

/* Straight on each API, with the endpoint, window or heap that the remote has set up. */
extern const struct loop_ops plain_local_loop, plain_tcp_loop, plain_fabric_loop, plain_shmem_loop,
    ll_mpich_plain_loop, ll_openmpi_plain_loop;

#endif
