/* Where the progress loop is out of reach: blocking point-to-point calls as their non-blocking
 * twins and a loop of Lull's own. The standard defines each pair to match and complete alike. */
#include "hook/mpi/mpi.h"

#include <string.h>

/* Calls `poll` until it sets the int at argument `result_at` to other than 0. */
static int repeat(struct mpi_thread *thread, enum mpi_index poll, const word args[6], int result_at)
{
    void *function = mpi_function(poll);
    for (;;) {
        thread->own_loop = true;
        int error = (int)hook_invoke(function, 6, args);
        thread->own_loop = false;
        if (error || *(const int *)args[result_at])
            return error;
        mpi_progress_turn(thread, false, false);
    }
}

static int complete(struct mpi_thread *thread, word *request, word status)
{
    int flag = 0;
    return repeat(thread, INDEX_Test, (word[6]){(word)request, (word)&flag, status}, 1);
}

/* `args` are the six that Send and Recv share. */
static int post(enum mpi_index twin, const word *args, word *request)
{
    word all[HOOK_MAX_ARGS] = {[6] = (word)request};
    memcpy(all, args, 6 * sizeof *args);
    return (int)hook_invoke(mpi_function(twin), 7, all);
}

static int transfer(struct mpi_thread *thread, enum mpi_index twin, const word *args, word status)
{
    word request = 0;
    int error = post(twin, args, &request);
    return error ? error : complete(thread, &request, status);
}

static int exchange(struct mpi_thread *thread, const word *a, bool large)
{
    word receiving = 0, ignore = mpi_library.status_ignore;
    int error = post(large ? INDEX_Irecv_c : INDEX_Irecv,
                     (word[]){a[5], a[6], a[7], a[8], a[9], a[10]}, &receiving);
    if (error)
        return error;
    word sending = 0;
    error = post(large ? INDEX_Isend_c : INDEX_Isend, (word[]){a[0], a[1], a[2], a[3], a[4], a[10]},
                 &sending);
    if (error) {
        MPI_CALL(Cancel, (word)&receiving);
        MPI_CALL(Wait, (word)&receiving, ignore);
        return error;
    }
    error = complete(thread, &sending, ignore);
    int received = complete(thread, &receiving, a[11]);
    return received ? received : error;
}

/* A profiling tool behind Lull must see the program's call, not its twin. */
static bool reaches_library(const struct mpi_call *call)
{
    return call->row->real == mpi_function(mpi_index_of(call->row));
}

bool mpi_fall_back(struct mpi_thread *thread, const struct mpi_call *call, word *result)
{
    if (!reaches_library(call))
        return false;
    const word *a = call->args;
    int found = 0;
    word flag = (word)&found, ignore = mpi_library.status_ignore;
    int error;
    enum mpi_index index = mpi_index_of(call->row);
    switch (index) {
    case INDEX_Recv:
    case INDEX_Recv_c:
        /* Nothing to wait for, and libraries differ in the status that Irecv gives it. */
        if ((int)a[3] == mpi_library.proc_null)
            return false;
        error = transfer(thread, index == INDEX_Recv ? INDEX_Irecv : INDEX_Irecv_c, a, a[6]);
        break;
    case INDEX_Send:
    case INDEX_Send_c:
        error = transfer(thread, index == INDEX_Send ? INDEX_Isend : INDEX_Isend_c, a, ignore);
        break;
    case INDEX_Ssend:
    case INDEX_Ssend_c:
        error = transfer(thread, index == INDEX_Ssend ? INDEX_Issend : INDEX_Issend_c, a, ignore);
        break;
    case INDEX_Sendrecv:
    case INDEX_Sendrecv_c:
        if ((int)a[8] == mpi_library.proc_null)
            return false;
        error = exchange(thread, a, index == INDEX_Sendrecv_c);
        break;
    case INDEX_Probe:
        error = repeat(thread, INDEX_Iprobe, (word[6]){a[0], a[1], a[2], flag, a[3]}, 3);
        break;
    case INDEX_Mprobe:
        error = repeat(thread, INDEX_Improbe, (word[6]){a[0], a[1], a[2], flag, a[3], a[4]}, 3);
        break;
    case INDEX_Wait:
        error = repeat(thread, INDEX_Test, (word[6]){a[0], flag, a[1]}, 1);
        break;
    case INDEX_Waitall:
        error = repeat(thread, INDEX_Testall, (word[6]){a[0], a[1], flag, a[2]}, 2);
        break;
    case INDEX_Waitany:
        error = repeat(thread, INDEX_Testany, (word[6]){a[0], a[1], a[2], flag, a[3]}, 3);
        break;
    case INDEX_Waitsome:
        if ((int)a[0] <= 0)
            return false;
        error = repeat(thread, INDEX_Testsome, a, 2);
        break;
    case INDEX_Win_wait:
        error = repeat(thread, INDEX_Win_test, (word[6]){a[0], flag}, 1);
        break;
    default:
        return false;
    }
    *result = (word)error;
    return true;
}
