/* Reading a process's board. */
#include "cmd/common/explain/actor.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A loop that has not polled for this long has ended. */
#define LONGEST_PAUSE_OF_A_LOOP (100 * LL_MS)

bool ll_board_read(int fd, off_t offset, struct ll_board *board)
{
    enum { ATTEMPTS = 4 };
    if (pread(fd, board, sizeof *board, offset) != sizeof *board)
        return false;
    for (struct board_wait *wait = board->wait; wait < board->wait + BOARD_WAITS; wait++) {
        off_t at = offset + ((char *)wait - (char *)board);
        uint32_t version;
        for (int attempt = 1; wait->since; attempt++) {
            if (pread(fd, &version, sizeof version, at) == sizeof version &&
                version == wait->version && version % 2 == 0)
                break;
            if (attempt == ATTEMPTS || pread(fd, wait, sizeof *wait, at) != sizeof *wait)
                wait->since = 0;
        }
    }
    return true;
}

static int64_t wall_time(const struct ll_board *board, int64_t time)
{
    return time > 0 ? ll_clamp(ll_min(time, LL_FOREVER) +
                                   ll_clamp(board->epoch, -LL_FOREVER, LL_FOREVER),
                               1, 2 * LL_FOREVER)
                    : 0;
}

static void take_wait(struct ll_actor *actor, const struct ll_board *board,
                      const struct board_wait *wait)
{
    struct ll_pending pending = {.thread = wait->thread,
                                 .flags = wait->flags,
                                 .since = wall_time(board, wait->since),
                                 .seen = wall_time(board, wait->seen),
                                 .moved = wall_time(board, wait->moved),
                                 .elements = ll_clamp(wait->elements, 0, INT32_MAX)};
    if (wait->flags & BOARD_POLLING && actor->end - pending.seen > LONGEST_PAUSE_OF_A_LOOP)
        return;
    if (wait->flags & BOARD_NO_TURNS)
        pending.seen = ll_max(pending.seen, actor->end);
    pending.length =
        ll_clamp((actor->life == LL_CUT_OFF ? pending.seen : actor->end) - pending.since, 0,
                 INT64_C(1) << 54);
    char call[sizeof wait->call + 1];
    snprintf(call, sizeof call, "%.*s", (int)sizeof wait->call, wait->call);
    pending.source = ll_source_of(call, wait->place, ll_fewer(wait->place_size, PLACE_BYTES));
    for (size_t i = 0; i < wait->need_count && i < BOARD_NEEDS; i++)
        *LL_ADD(pending.needs) = wait->need[i];
    *LL_ADD(actor->waits) = pending;
}

static int by_length(const void *a, const void *b)
{
    const struct ll_pending *x = a, *y = b;
    int polls = (int)(x->flags & BOARD_POLLING) - (int)(y->flags & BOARD_POLLING);
    return polls ? polls : (x->length < y->length) - (x->length > y->length);
}

void ll_actor_take_board(struct ll_actor *actor, const struct ll_board *board)
{
    actor->launcher = board->launch;
    actor->start = actor->start ? actor->start : wall_time(board, board->opened);
    actor->threads = board->threads;
    actor->ranked = wall_time(board, board->ranked);
    actor->leaving = wall_time(board, board->leaving);
    actor->left = wall_time(board, board->left);
    actor->waited = ll_clamp(board->waited, 0, LL_FOREVER);
    actor->given_back = ll_clamp(board->given_back, 0, LL_FOREVER);
    for (const struct board_group *group = board->group; group < board->group + BOARD_GROUPS;
         group++)
        if (group->id && group->rank >= 0 && group->rank < group->size)
            *LL_ADD(actor->groups) = *group;
    actor->sent = ll_or_die(realloc(actor->sent, sizeof board->sent + sizeof board->posted));
    actor->posted = mempcpy(actor->sent, board->sent, sizeof board->sent);
    memcpy(actor->posted, board->posted, sizeof board->posted);
    for (int i = 0; actor->life != LL_ENDED && i < BOARD_WAITS; i++)
        if (board->wait[i].since > 0 && board->wait[i].version % 2 == 0)
            take_wait(actor, board, &board->wait[i]);
    LL_SORT(actor->waits, by_length);
}

void ll_actor_free(struct ll_actor *actor)
{
    LL_EACH (wait, actor->waits)
        free(wait->needs.items);
    free(actor->waits.items);
    free(actor->groups.items);
    free(actor->sent);
}

struct ll_actor_label ll_actor_label(const struct ll_actor *actor, int launches)
{
    struct ll_actor_label label;
    if (actor->rank < 0)
        snprintf(label.text, sizeof label.text, "process %d", actor->pid);
    else if (launches > 1)
        snprintf(label.text, sizeof label.text, "rank %d of launch %d", actor->rank, actor->launch);
    else
        snprintf(label.text, sizeof label.text, "rank %d", actor->rank);
    return label;
}

const struct ll_pending *ll_actor_wait(const struct ll_actor *actor)
{
    const struct ll_pending *wait = actor->waits.items;
    return actor->waits.count && !(wait->flags & BOARD_POLLING && wait->needs.count) ? wait : NULL;
}
