/* This process's board, on which it shows its waits to `lull top`: see engine/board_format.h. */
#ifndef LULL_HOOK_RECORD_BOARD_H
#define LULL_HOOK_RECORD_BOARD_H

#include "base/clock.h"
#include "engine/board_format.h"
#include "hook/record/place.h"

/* Never NULL: until it is opened, and if it cannot be, it is private. */
extern __attribute__((visibility("hidden"))) struct ll_board *hook_board;

/* All these keep errno. */
void hook_board_open(void);

/* Around the start of a runtime that has ranks. If it is `threaded`, any thread that was not made
 * in between may yet send what another waits for. */
void hook_board_before_ranks(void);
void hook_board_ranked(uint64_t group, bool threaded);

/* One thread's wait in one runtime; starts as zeros. */
struct hook_shown {
    int64_t since; /* 0 outside a wait */
    unsigned turns, moves;
    unsigned calm;           /* periods in a row with few moves */
    struct board_wait *wait; /* NULL unless it is shown */
    int64_t next_chore;

    int thread;
    bool owns_first; /* entry, and so knows what is in it: */
    const struct hook_call *call;
    const struct hook_place *place;
};

/* Ends a period, and says whether data flowed in it. A few moves are a library's own housekeeping.
 * So is a lone burst in a long calm: on a busy host, passes that find nothing can be slow too. */
static inline bool hook_shown_flowed(struct hook_shown *shown)
{
    enum { MOVES_OF_A_FLOW = 8, LONG_CALM = 5 };
    bool burst = shown->moves >= MOVES_OF_A_FLOW, flowed = burst && shown->calm < LONG_CALM;
    shown->calm = burst ? 0 : shown->calm + 1;
    shown->moves = 0;
    return flowed;
}

bool hook_shown_look(struct hook_shown *shown, int64_t now);

/* A turn of a wait. Returns true when that has lasted, and is to be shown. */
static inline bool hook_shown_turn(struct hook_shown *shown, bool moved)
{
    enum { TURNS_TO_LOOK = 8 };
    shown->moves += moved;
    return shown->turns++ % TURNS_TO_LOOK == 0 && hook_shown_look(shown, ll_now());
}

/* Starts to show a wait in `call`, which may be NULL. Returns its entry, to be given its needs and
 * then passed to hook_show_done(); or NULL if there is no room. */
struct board_wait *hook_show(struct hook_shown *shown, const struct hook_call *call,
                             const struct hook_place *place, enum board_wait_flag flags);

static inline void hook_show_done(struct board_wait *wait)
{
    if (wait)
        __atomic_store_n(&wait->version, wait->version + 1, __ATOMIC_RELEASE);
}

static inline void hook_show_need(struct board_wait *wait, struct board_need need)
{
    if (wait->need_count < BOARD_NEEDS)
        wait->need[wait->need_count++] = need;
    else
        wait->flags |= BOARD_MORE;
}

static inline void hook_shown_end(struct hook_shown *shown)
{
    if (shown->wait) {
        __atomic_store_n(&shown->wait->since, 0, __ATOMIC_RELAXED);
        if (!shown->owns_first)
            __atomic_store_n(&shown->wait->thread, 0, __ATOMIC_RELEASE);
    }
    shown->wait = NULL;
    shown->since = shown->turns = shown->moves = shown->calm = 0;
}

#endif
