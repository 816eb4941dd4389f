/* The communicators on the board. Each gets an id that is the same on all its members, without a
 * message: a hash of some of them, and of how many with just those the process has made before. */
#include "hook/runtimes/mpi/pending.h"

#include <errno.h>
#include <pthread.h>

/* Open MPI takes time in proportion to the world's size for each member that it is asked about. */
enum { MEMBERS_ASKED = 16, PROBES = 4, RESERVED = 2, KINDS = 1024, KIND_PROBES = 32 };

static word handles[BOARD_GROUPS];
static struct {
    uint64_t members, made;
} kinds[KINDS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The entry that has `wanted`, among those where `comm` may be; or 0. */
static size_t find(word comm, word wanted)
{
    size_t first = RESERVED + mpi_place_of(comm, BOARD_GROUPS - RESERVED - PROBES);
    for (size_t at = first; at < first + PROBES; at++)
        if (MPI_LOAD(handles[at]) == wanted)
            return at;
    return 0;
}

__attribute__((hot)) struct board_group *mpi_other_group(word comm)
{
    size_t at = comm ? find(comm, comm) : 0;
    return at ? &hook_board->group[at] : NULL;
}

void mpi_groups_remove(word comm)
{
    size_t at = comm ? find(comm, comm) : 0;
    if (at) {
        MPI_STORE(hook_board->group[at].id, 0);
        __atomic_store_n(&handles[at], 0, __ATOMIC_RELEASE);
    }
}

/* 0 if it has members outside this world. */
static uint64_t hash_members(word comm, struct board_group *place)
{
    int inter = 0, ranks[MEMBERS_ASKED], in_world[MEMBERS_ASKED] = {0};
    word group = 0, world = 0;
    if (MPI_CALL(Comm_test_inter, comm, (word)&inter) || inter ||
        MPI_CALL(Comm_rank, comm, (word)&place->rank) ||
        MPI_CALL(Comm_size, comm, (word)&place->size))
        return 0;
    int count = (int)ll_min(place->size, MEMBERS_ASKED);
    for (int i = 0; i < count; i++)
        ranks[i] = i ? (int)((int64_t)i * (place->size - 1) / (count - 1)) : 0;
    if (MPI_CALL(Comm_group, comm, (word)&group))
        return 0;
    bool known = !MPI_CALL(Comm_group, mpi_library.world, (word)&world);
    if (known) {
        known = !MPI_CALL(Group_translate_ranks, group, count, (word)ranks, world, (word)in_world);
        MPI_CALL(Group_free, (word)&world);
    }
    MPI_CALL(Group_free, (word)&group);
    uint64_t hash = ll_hash(0, (uint64_t)place->size);
    for (int i = 0; i < count; i++) {
        known &= in_world[i] >= 0;
        hash = ll_hash(hash, (uint64_t)in_world[i]);
    }
    return known ? hash | 1 : 0;
}

static void add(word comm, uint64_t hash, struct board_group group)
{
    for (size_t i = 0; !group.id && i < KIND_PROBES; i++) {
        size_t kind = (hash / 2 + i) % KINDS;
        if (!kinds[kind].members || kinds[kind].members == hash) {
            kinds[kind].members = hash;
            group.id = ll_hash(hash, ++kinds[kind].made) | UINT64_C(1) << 63;
        }
    }
    size_t at = find(comm, 0);
    if (!at || !group.id)
        return;
    hook_board->group[at] = group;
    __atomic_store_n(&handles[at], comm, __ATOMIC_RELEASE);
}

void mpi_groups_add(word comm, const struct board_group *parent)
{
    if (!mpi_library.has_world || comm == mpi_library.no_comm)
        return;
    int saved = errno;
    mpi_groups_remove(comm); /* The library may have freed one itself. */
    struct board_group group = {0};
    if (parent)
        group = (struct board_group){0, parent->rank, parent->size, 0};
    uint64_t hash = parent ? ll_hash(parent->id, parent->entered) | 1 : hash_members(comm, &group);
    if (hash) {
        pthread_mutex_lock(&lock);
        add(comm, hash, group);
        pthread_mutex_unlock(&lock);
    }
    errno = saved;
}
