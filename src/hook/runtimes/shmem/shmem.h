/* What the parts of the OpenSHMEM hook share. Its names start with osh_, as shmem_ is the
 * library's.
 *
 * Every call stays the program's own. Lull backs off inside the library's progress loop (wait.c).
 */
#ifndef LULL_HOOK_RUNTIMES_SHMEM_SHMEM_H
#define LULL_HOOK_RUNTIMES_SHMEM_SHMEM_H

#include "hook/record/board.h"
#include "hook/record/thread.h"
#include "hook/waiting/idle_loop.h"
#include "hook/waiting/turns.h"

enum osh_role {
    OSH_INIT,
    OSH_READ,  /* of the PE that its last argument names */
    OSH_WRITE, /* the same; that PE may be watching the place */
    OSH_POLL,  /* returns 0 if it found nothing */
    /* The rest may block. */
    OSH_QUIET,  /* until its targets have served it */
    OSH_UNLOCK, /* the same, and others may be waiting for it */
    OSH_WAIT,   /* until another PE writes */
    OSH_GROUP,  /* a collective */
    /* A collective that must spin. Open MPI clears the memory after the barrier, so a PE that woke
     * late would wipe out what others had written by then. */
    OSH_CALLOC,
    OSH_FINALIZE,
};

struct osh_thread {
    struct hook_thread base;
    const struct hook_call *call; /* in progress, unless it took the shortcut; or NULL */
    unsigned stalled;             /* turns in a row that moved nothing, outside blocking calls */
    unsigned polls_to_skip;       /* of the program's own, before they are looked at again */
    bool judging;                 /* `loop` has to see every call */
    struct hook_turns turns;
    struct hook_loop loop;
    const word *stack;      /* of that call, or NULL */
    struct board_need need; /* likewise */
    struct hook_shown shown;
};
HOOK_THREAD(osh)

/* The job's doorbell, or NULL until the library has started. */
extern struct ll_doorbell *osh_bell;

/* Who may take the wrappers' shortcut. Each instruction there costs an atomic a third of a percent
 * of its rate, so all conditions are folded into these. */
struct osh_gate {
    _Atomic bool open;
    /* The doorbell bits of the PEs that a write has to ring; all of them while not `open`. */
    const _Atomic uint32_t *_Atomic watchers;
};
extern __attribute__((visibility("hidden"))) struct osh_gate osh_gate;

/* ---- wrappers.c ---- */

size_t osh_element_size(const struct hook_call *row);

/* ---- dispatch.c ---- */

/* One call on the long way. */
struct osh_call {
    struct hook_call *row;
    const word *args;
    const struct hook_site *site;
    struct osh_thread *thread; /* NULL if Lull has no part in the call */
    bool recorded;
    int64_t start, timed_from; /* for the recorder, and for the summary */
};

/* Before and after the real call. Fill the first three fields. Both keep errno. */
void osh_begin(struct osh_call *call);
void osh_end(const struct osh_call *call, word result);

word osh_dispatch(struct hook_call *row, const word *args, const struct hook_site *site);

/* A short way for a call of the role OSH_QUIET, while the gate is open. */
word osh_quiet(struct osh_thread *thread, struct hook_call *row, word argument);

/* ---- pending.c: what a call waits for ---- */

void osh_pending_begin(const struct osh_call *call);
void osh_pending_end(const struct osh_call *call);
void osh_show(struct osh_thread *thread, enum board_wait_flag flags);
void osh_explain(const struct osh_call *call, struct record *record);

/* ---- wait.c ---- */

/* Whether Lull has been seen to run inside the library's progress loop. */
extern _Atomic bool osh_progress_reached;

bool osh_on_network_turn(bool moved);
enum hook_yield osh_on_yield(const void *caller, const void *stack);

/* After a poll that found nothing, in a loop that is idle. */
void osh_poll_turn(struct osh_thread *thread);

/* Rings those who may be waiting for the call that has just ended. */
void osh_ring_after(enum osh_role role, int pe);

#endif
