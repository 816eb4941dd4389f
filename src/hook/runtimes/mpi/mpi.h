/* What the parts of the MPI hook share.
 *
 * The program's blocking call stays in place, and Lull backs off inside the library's own progress
 * loop (progress.c). Where it cannot get there, it looks until the call would not block (look.c).
 * No call is swapped for its non-blocking twin: that changes errors, statuses and reductions. */
#ifndef LULL_HOOK_RUNTIMES_MPI_MPI_H
#define LULL_HOOK_RUNTIMES_MPI_MPI_H

#include "hook/loader/params.h"
#include "hook/runtimes/mpi/state.h"

enum mpi_role {
    MPI_LOCAL,   /* involves no other rank */
    MPI_PREPARE, /* the same, but makes a request */
    MPI_INIT,
    MPI_FINALIZE,
    MPI_FREE,       /* a collective after which a handle may mean something else */
    MPI_POLL,       /* returns at once, with or without a result */
    MPI_RECEIVE,    /* blocks until a message comes */
    MPI_SEND,       /* may block until its message is taken */
    MPI_COMPLETE,   /* blocks on requests */
    MPI_POST,       /* starts a point-to-point request */
    MPI_POST_GROUP, /* starts a request whose peers the arguments do not name */
    MPI_ACCESS,     /* one-sided data movement */
    MPI_EPOCH,      /* one-sided synchronisation that the target takes no call for */
    MPI_GROUP,      /* a blocking collective */
};

static inline bool mpi_role_blocks(enum mpi_role role)
{
    return role == MPI_FREE || role == MPI_RECEIVE || role == MPI_SEND || role == MPI_COMPLETE ||
           role == MPI_EPOCH || role == MPI_GROUP;
}

enum mpi_index {
#define CALL(name, ...) INDEX_##name,
#define NEWER CALL
#include "hook/runtimes/mpi/calls.def"
#undef CALL
#undef NEWER
    MPI_CALL_COUNT
};

/* The rows of the MPI_ names, then those of the PMPI_ ones. */
extern __attribute__((visibility("hidden"))) struct hook_call mpi_calls[2 * MPI_CALL_COUNT];

static inline enum mpi_index mpi_index_of(const struct hook_call *row)
{
    ptrdiff_t place = row - mpi_calls;
    return (enum mpi_index)(place < MPI_CALL_COUNT ? place : place - MPI_CALL_COUNT);
}

word mpi_dispatch(struct hook_call *row, const word *args, const struct hook_site *site);

/* ---- abi.c: which MPI this is ---- */

enum mpi_abi { MPI_ABI_UNSEEN, MPI_ABI_FOREIGN, MPI_ABI_MPICH, MPI_ABI_OPEN_MPI, MPI_ABI_STANDARD };

struct mpi_library {
    _Atomic enum mpi_abi abi;
    const void *inside; /* an address in it */
    word handle_mask;
    word world, self, status_ignore, no_comm, no_request, empty_request;
    int proc_null;
    bool is_open_mpi, is_intel; /* under whichever ABI */
    bool sparse_turns;          /* see engine/policy/turns.h */

    /* Set when the library has started. */
    bool started, threaded;
    _Atomic bool has_world;  /* as opposed to sessions alone */
    _Atomic bool calls_back; /* in MPI_Finalize, for an attribute of MPI_COMM_SELF */
    _Atomic int users;       /* the world and the sessions that are open */
    bool yields_by_itself;   /* at each idle turn, as Open MPI does when it is oversubscribed */
    bool shares_progress;    /* a thread that sleeps may be the one that makes progress for all */
    _Atomic int callers;     /* threads that have made a call */
    uint32_t own_bit;
    struct ll_doorbell *bell;
};
extern struct mpi_library mpi_library;

void mpi_identify(const struct hook_call *row);
/* After the first call that opened the world or a session, and after each further one. */
void mpi_started(const struct hook_call *row, const word *args);
void mpi_opened(const struct hook_call *row);

/* Writes the library's description of itself. Returns false if it gives none. */
enum { MPI_LONGEST_VERSION = 8192 };
bool mpi_version(char text[MPI_LONGEST_VERSION]);

/* The library's PMPI_ function, past any profiling tool; NULL if it has none. */
void *mpi_function(enum mpi_index index);
#define MPI_CALL(name, ...) HOOK_CALL(mpi_function(INDEX_##name), __VA_ARGS__)

/* ---- callers.c: whether a call is for that library at all ---- */

/* Whether the caller is known to be one of the library's. */
static inline bool mpi_serves(const struct mpi_thread *thread, const void *caller)
{
    return ll_code_holds(&thread->callers, caller);
}

/* Open MPI makes itself global as it starts. */
void mpi_callers_before_start(void);

/* For any other caller: the function that it is bound to, if that is another library's. */
void *mpi_other_library(struct mpi_thread *thread, struct hook_call *row, const void *caller);

/* ---- peers.c: whom to ring ---- */

static inline bool mpi_anyone_asleep(void)
{
    return ll_doorbell_armed(mpi_library.bell, LL_CHANNEL_DIRECT);
}

/* Remembers whom to ring when the thread waits for the request that it has just started. */
static inline void mpi_note_request(struct mpi_thread *thread, uint32_t bits, bool group)
{
    if (thread->batch_waited) {
        thread->posted[1] = thread->posted[0];
        thread->posted_group[1] = thread->posted_group[0];
        thread->posted[0] = 0;
        thread->posted_group[0] = thread->batch_waited = false;
    }
    thread->posted[0] |= bits;
    thread->posted_group[0] |= group;
}

/* Rings those that the call concerns: when it starts to wait or sees progress, and at its end. One
 * that fails may still have sent or taken a message, so it rings as during, which trusts no handle.
 */
void mpi_ring_during(struct mpi_thread *thread, const struct mpi_call *call);
void mpi_ring_after(struct mpi_thread *thread, struct hook_call *row, const word *args);

/* Moves whenever a handle may have come to mean something else. */
extern _Atomic uint32_t mpi_era;

/* A rank of the communicator or window of a call that succeeded, in the world; or -1. */
int mpi_world_rank(struct mpi_thread *thread, const struct hook_call *row, const word *args,
                   int rank);

/* Sets up a wait for a call of this role. */
void mpi_describe(struct mpi_thread *thread, enum mpi_role role);

/* ---- progress.c: backing off ---- */

extern _Atomic bool mpi_progress_reached;
void mpi_progress_attach(void);
void mpi_progress_detach(void);

/* False if the library yields in its empty polls by itself, or the settings say to spin. */
bool mpi_progress_needs_yields(void);

/* One turn of a progress loop, in which the call did not complete, and with no lock held. */
void mpi_progress_turn(struct mpi_thread *thread, bool moved);

/* One turn of the program's own loop, which is idle. */
void mpi_progress_poll_turn(struct mpi_thread *thread);

/* The library has polled UCX or libfabric; and has since released its last lock. */
bool mpi_progress_on_network_turn(bool moved);
void mpi_progress_on_unlock(struct mpi_thread *thread);

enum hook_yield mpi_progress_on_yield(const void *caller, const void *stack);

void mpi_progress_end_wait(struct mpi_thread *thread);

/* The value that marks a call's frame. It stays on the stack, where a program that reads a variable
 * without setting it will find it. So it resembles the addresses that any call leaves there, and is
 * not, for example, their complement, which is a NaN. */
static inline word mpi_seal_for(const word *seal)
{
    return (word)seal ^ 0x2a5b00000001;
}

/* An error handler may leave a call by longjmp or an exception. The next call then finds its
 * frames below the stack pointer, or overwritten. */
__attribute__((no_sanitize("address"))) static inline bool
mpi_call_in_progress(const struct mpi_thread *thread, const void *frame)
{
    const struct mpi_call *call = &thread->call;
    return (word)call->seal >= (word)frame && *call->seal == mpi_seal_for(call->seal) &&
           *call->top == call->top_value;
}

/* ---- mpich.c: ways into MPICH's loop ---- */

void mpi_mpich_before_start(void);
void mpi_mpich_after_start(void);

/* ---- intel.c ---- */

/* The library's code, if it yields only because Lull asked it to. */
extern struct ll_code mpi_intel_asked;
void mpi_intel_before_start(void);

/* ---- record.c ---- */

void mpi_record(struct mpi_thread *thread, const struct hook_call *row, const word *args,
                word result, int64_t start);

/* ---- arguments.c ---- */

/* Fills in the bytes and the peers of a call that succeeded. */
void mpi_decode(struct mpi_thread *thread, struct record *record);
void mpi_forget_types(void);

/* Writes an argument as the standard or the library names it. Returns false if it has no name. */
bool mpi_spell(const struct record *record, int kind, word value, char name[HOOK_LONGEST_SPELLING]);

/* ---- look.c ---- */

/* Intel MPI gives turns in every wait but these. */
static inline bool mpi_yields_nothing_in(enum mpi_index index)
{
    return (index == INDEX_Probe || index == INDEX_Mprobe) && mpi_library.is_intel;
}

/* A look adds 150 ns to a message. After this many brief ones, calls take the short way, until the
 * coarse clock shows that one of them has lasted. */
enum { MPI_BRIEF_LOOKS = 16 };
void mpi_look_after_tick(struct mpi_thread *thread, int64_t now);

/* Makes a blocking call that will give no turns. */
word mpi_call_unreached(struct mpi_thread *thread, const struct mpi_call *call);

#endif
