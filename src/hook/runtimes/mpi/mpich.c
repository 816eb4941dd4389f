/* Ways into the progress loops of MPICH and its kin, besides ucp_worker_progress. Each changes only
 * what the MPI library itself imports, so other users of libfabric or of locks are untouched. */
#include "hook/runtimes/mpi/mpi.h"

#include "base/aside.h"
#include "base/imports.h"
#include "hook/runtimes/mpi/fabric.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* ---- Over libfabric, each read of a completion queue is a turn. ---- */

static void *open_real_fabric;

/* Gives the object a table of its own, which keeps the replaced function after its end. */
static void replace(word object, int place, void *function)
{
    struct fabric_object *own = (struct fabric_object *)object;
    size_t size = own->operations[0];
    word *table = size > place * sizeof(word) ? malloc(size + sizeof(word)) : NULL;
    if (!table)
        return;
    memcpy(table, own->operations, size);
    table[size / sizeof(word)] = table[place];
    table[place] = (word)function;
    own->operations = table;
}

static word call_replaced(word object, word a, word b, word c)
{
    const word *table = ((const struct fabric_object *)object)->operations;
    return ((word(*)(word, word, word, word))table[table[0] / sizeof(word)])(object, a, b, c);
}

static word read_queue(word queue, word entries, word count)
{
    word got = call_replaced(queue, entries, count, 0);
    mpi_progress_on_network_turn((intptr_t)got > 0);
    return got;
}

static word open_queue(word domain, word attributes, word *queue, word context)
{
    word error = call_replaced(domain, attributes, (word)queue, context);
    if (!(int)error)
        replace(*queue, FABRIC_READ_QUEUE, read_queue);
    return error;
}

static word open_domain(word fabric, word info, word *domain, word context)
{
    word error = call_replaced(fabric, info, (word)domain, context);
    if (!(int)error)
        replace(*domain, FABRIC_OPEN_QUEUE, open_queue);
    return error;
}

static int open_fabric(word attributes, word *fabric, word context)
{
    int error = HOOK_CALL(open_real_fabric, attributes, (word)fabric, context);
    if (!error)
        replace(*fabric, FABRIC_OPEN_DOMAIN, open_domain);
    return error;
}

/* ---- With libfabric built in, its sockets provider reads the clock around each look at a queue.
 * ch3 polls its sockets once in a thousand looks at shared memory. ---- */

static int clock_with_turn(clockid_t clock, struct timespec *time)
{
    mpi_progress_on_network_turn(false);
    return clock_gettime(clock, time);
}

static int poll_with_turn(struct pollfd *sockets, nfds_t count, int timeout)
{
    int ready = poll(sockets, count, timeout);
    if (!timeout && ready >= 0)
        mpi_progress_on_network_turn(ready);
    return ready;
}

/* ---- Under MPI_THREAD_MULTIPLE a turn comes with the library's lock held. A sleep there would
 * stop every other thread, so the turn is taken once the last lock is released. ---- */

/* Time spent on a lock is no sign that data moves. */
HOOK_INLINE int on_lock(int (*function)(pthread_mutex_t *), pthread_mutex_t *mutex, int change)
{
    struct mpi_thread *thread = mpi_this_thread;
    if (!thread)
        return function(mutex);
    int64_t from = thread->turns.pace.waiting && thread->turns.pace.left_at ? ll_now() : 0;
    int error = function(mutex);
    if (from)
        thread->turns.pace.left_at += ll_now() - from;
    thread->locks = (int)ll_max(0, thread->locks + (error ? 0 : change));
    if (thread->turn_owed && !thread->locks)
        mpi_progress_on_unlock(thread);
    return error;
}

// clang-format off
static int lock(pthread_mutex_t *mutex) { return on_lock(pthread_mutex_lock, mutex, 1); }
static int try_lock(pthread_mutex_t *mutex) { return on_lock(pthread_mutex_trylock, mutex, 1); }
static int unlock(pthread_mutex_t *mutex) { return on_lock(pthread_mutex_unlock, mutex, -1); }
// clang-format on

static bool has_network_turns;

void mpi_mpich_before_start(void)
{
    const void *inside = mpi_library.inside;
    open_real_fabric = hook_find_global("fi_fabric");
    if (!open_real_fabric)
        open_real_fabric = hook_find_beside(inside, "fi_fabric");
    bool fabric = open_real_fabric && ll_import_redirect(inside, "fi_fabric", open_fabric);
    has_network_turns = fabric || hook_find_beside(inside, "ucp_worker_progress");
    mpi_library.is_intel = hook_find_beside(inside, "I_MPI_Check_image_status");
    if (mpi_library.is_intel)
        mpi_intel_before_start();
}

/* MPICH's own text names its device. */
static void find_other_turns(void *unused)
{
    (void)unused;
    char version[MPI_LONGEST_VERSION] = "";
    mpi_version(version);
    if (strstr(version, "ch3:nemesis"))
        mpi_library.sparse_turns = ll_import_redirect(mpi_library.inside, "poll", poll_with_turn);
    else if (strstr(version, "ch4:ofi"))
        ll_import_redirect(mpi_library.inside, "clock_gettime", clock_with_turn);
}

void mpi_mpich_after_start(void)
{
    if (!has_network_turns && !mpi_library.is_intel)
        ll_aside(find_other_turns, NULL);
    if (!mpi_library.threaded || mpi_library.is_intel)
        return;
    ll_import_redirect(mpi_library.inside, "pthread_mutex_lock", lock);
    ll_import_redirect(mpi_library.inside, "pthread_mutex_trylock", try_lock);
    ll_import_redirect(mpi_library.inside, "pthread_mutex_unlock", unlock);
}
