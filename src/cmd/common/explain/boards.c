/* Finding a process's board. */
#include "cmd/common/explain/boards.h"

#include "base/clock.h"
#include "cmd/common/explain/chunks.h"
#include "cmd/common/names.h"

#include <stdio.h>
#include <unistd.h>

static struct ll_board_room room;

void ll_actor_take_header(struct ll_actor *actor, const struct profile_header *header,
                          const char *host)
{
    *actor = (struct ll_actor){.pid = header->pid,
                               .rank = header->rank < 0 ? -1 : header->rank,
                               .world = header->world,
                               .start = header->start_realtime,
                               .end = header->start_realtime + header->wall,
                               .life = header->flags & PROFILE_COMPLETE ? LL_ENDED : LL_CUT_OFF};
    snprintf(actor->host, sizeof actor->host, "%s", host);
    ll_make_printable(actor->host);
}

struct search {
    bool found;
    char host[sizeof(struct ll_actor){0}.host];
};

/* The host is a process's first fact. */
static bool visit(void *context, const struct profile_chunk *chunk, void *data)
{
    struct search *search = context;
    if (chunk->kind == PROFILE_FACTS && chunk->used > sizeof "host" && !strcmp(data, "host"))
        snprintf(search->host, sizeof search->host, "%s", (char *)data + sizeof "host");
    if (chunk->kind == PROFILE_BOARD && chunk->used == sizeof room.board)
        search->found = memcpy(&room.board, data, sizeof room.board);
    return true;
}

const struct ll_board *ll_board_in_profile(const char *path, struct ll_actor *actor,
                                           struct profile_header *header)
{
    struct search search = {0};
    if (ll_profile_walk(path, header, 1U << PROFILE_FACTS | 1U << PROFILE_BOARD, visit, &search) ||
        !search.found)
        return NULL;
    ll_actor_take_header(actor, header, search.host);
    return &room.board;
}

const struct ll_board_room *ll_board_in_job(int fd, const struct ll_job *job, int index)
{
    off_t at = ll_board_offset(index);
    if (pread(fd, room.profile, sizeof room.profile, at) != sizeof room.profile)
        return NULL;
    room.profile[sizeof room.profile - 1] = '\0';
    bool found = *room.profile ? ll_board_in_profile(room.profile, &(struct ll_actor){0},
                                                     &(struct profile_header){0}) != NULL
                               : ll_board_read(fd, at + (off_t)sizeof room.profile, &room.board);
    room.board.epoch = ll_clock(CLOCK_REALTIME) - ll_now();
    return found && room.board.pid == job->process[index].pid ? &room : NULL;
}
