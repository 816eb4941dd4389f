/* Steps of one-sided calls and shared memory. */
#include "step.h"

#include <stdatomic.h>
#include <string.h>

/* A window has a counter, and then the data. */
enum { DATA_AT = 64 };

/* The ranks of a host share the first one's counter. */
static bool open_shared(struct part *part)
{
    MPI_Comm host;
    MPI_Aint size;
    int unit;
    MPI_Comm_split_type(part->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &part->rank);
    MPI_Comm_size(host, &part->ranks);
    bool made = succeeded(part, MPI_Win_allocate_shared(DATA_AT, 1, MPI_INFO_NULL, host,
                                                        &part->exposed, &part->window));
    MPI_Comm_free(&host);
    if (made) {
        memset(part->exposed, 0, DATA_AT);
        MPI_Win_shared_query(part->window, 0, &size, &unit, &part->exposed);
    }
    return made;
}

/* False where the library has no such window, as Debian's Open MPI has none over TCP. */
bool open_window(struct part *part)
{
    part->window = MPI_WIN_NULL;
    if (part->step.call == W_flag)
        return open_shared(part);
    if (part->step.call != W_fence && part->step.call != W_counter)
        return true;
    if (!succeeded(part, MPI_Win_allocate((MPI_Aint)(DATA_AT + part->size), 1, MPI_INFO_NULL,
                                          part->comm, &part->exposed, &part->window)))
        return false;
    memset(part->exposed, 0, DATA_AT);
    memcpy((char *)part->exposed + DATA_AT, part->out, part->size);
    return true;
}

void close_window(struct part *part)
{
    if (part->window == MPI_WIN_NULL)
        return;
    note_data(part, part->exposed, DATA_AT + (part->step.call == W_flag ? 0 : part->size));
    succeeded(part, MPI_Win_free(&part->window));
}

void play_fence(struct part *part)
{
    succeeded(part, MPI_Win_fence(0, part->window));
    succeeded(part, MPI_Put(part->out, part->count, part->type, (part->rank + 1) % part->ranks,
                            DATA_AT, part->count, part->type, part->window));
    succeeded(part, MPI_Win_fence(0, part->window));
}

/* The others take a number and data from rank 0, which spends the whole step in one barrier. */
void play_counter(struct part *part)
{
    long one = 1, number;
    if (!part->rank)
        return;
    succeeded(part, MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, part->window));
    succeeded(part, MPI_Fetch_and_op(&one, &number, MPI_LONG, 0, 0, MPI_SUM, part->window));
    succeeded(part, MPI_Get(part->in, part->count, part->type, 0, DATA_AT, part->count, part->type,
                            part->window));
    succeeded(part, MPI_Win_unlock(0, part->window));
}

/* A turn goes round in shared memory. The poll is there for progress, and never ends the loop. */
void play_flag(struct part *part)
{
    atomic_long *turn = part->exposed;
    long mine = (long)part->round * part->ranks + part->rank;
    int code, found;
    POLL(part, code, *turn == mine,
         MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, part->comm, &found, MPI_STATUS_IGNORE));
    succeeded(part, code);
    think(part);
    ++*turn;
}
