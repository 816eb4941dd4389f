/* The MPI hook's state for one thread. */
#ifndef LULL_HOOK_RUNTIMES_MPI_STATE_H
#define LULL_HOOK_RUNTIMES_MPI_STATE_H

#include "base/imports.h"
#include "hook/record/board.h"
#include "hook/record/thread.h"
#include "hook/waiting/idle_loop.h"
#include "hook/waiting/turns.h"

/* A call of the program's that is in progress. */
struct mpi_call {
    struct hook_call *row;
    const word *args;
    /* Two words of its stack frames, for mpi_call_in_progress(). */
    const word *seal, *top;
    word top_value;
};

/* The doorbell bits of a peer, or of all members, of one communicator or window. */
struct mpi_peer {
    word handle;
    int rank;
    int world_rank; /* -1 if it has none */
    uint32_t bits, era;
};

struct mpi_type {
    word handle;
    int64_t size;
    uint32_t era;
};
enum { MPI_PEERS_REMEMBERED = 256 };

struct mpi_thread {
    struct hook_thread base;
    struct ll_code callers; /* the code that made its latest call */
    struct mpi_call call;   /* `seal` is NULL outside a call */
    unsigned polls_to_skip; /* of the program's own, before they are looked at again */
    bool quick;             /* nothing about this process calls for more than quick.h does */
    bool counted;           /* among the library's `callers` */
    bool in_idle_loop;      /* of the program's; its polls are turns of one wait */
    bool moved, turn_owed;  /* since the last turn that Lull could take */
    int locks;              /* of the library's that it holds */
    bool probing;           /* the program's run of empty polls holds nothing but probes */
    bool asked_for_yields, turn_was_idle; /* Open MPI */
    bool has_yielded;                     /* plainly, since MPICH last wanted to */
    bool yield_follows; /* its latest turn, because some thread has asked for yields */

    uint32_t posted[2]; /* the peers of this batch of requests, and of the one before */
    bool posted_group[2], batch_waited;

    struct hook_shown shown;
    struct hook_turns turns;
    struct hook_loop loop;

    /* See look.c. */
    bool looking, unreached;
    int64_t tick;
    unsigned brief_looks;
    word good_comm;
    int good_ranks;
    uint32_t good_era;

    word comm_before; /* in the place where the call in progress is to put a new one */
    struct mpi_awaited {
        enum profile_moment_kind kind;
        uint64_t who;
    } awaited;                           /* by the requests of the call that is being recorded */
    unsigned polls_untimed, polls_timed; /* as the recorder's last sample allowed; and ever */
    struct mpi_type types[16];
    struct mpi_peer peers[MPI_PEERS_REMEMBERED];
};
HOOK_THREAD(mpi)

#endif
