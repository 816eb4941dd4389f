/* Which of the three MPI ABIs the program has loaded, and this process's place in its job. */
#include "hook/runtimes/mpi/mpi.h"

#include "hook/loader/imports.h"
#include "hook/loader/start.h"

#include <errno.h>

enum {
    MPICH_WORLD = 0x44000000,
    MPICH_SELF = 0x44000001,
    MPICH_STATUS_IGNORE = 1,
    MPICH_NO_COMM = 0x04000000,
    STANDARD_WORLD = 0x101,
    STANDARD_SELF = 0x102,
    STANDARD_NO_COMM = 0x100,
    STANDARD_NO_REQUEST = 0x180,
    MPICH_PROC_NULL = -1,
    OPEN_MPI_PROC_NULL = -2,
    STANDARD_PROC_NULL = -3,
    /* The level below MPI_THREAD_MULTIPLE. Open MPI's is the same as MPICH's. */
    MPICH_THREAD_SERIALIZED = 2,
    STANDARD_THREAD_SERIALIZED = 2048,
};

HOOK_WARM struct mpi_library mpi_library;

static bool speaks_standard_abi(const void *inside)
{
    int major = -1, minor = -1;
    void *version = hook_find_beside(inside, "PMPI_Abi_get_version");
    return version && !HOOK_CALL(version, (word)&major, (word)&minor) && major == 1;
}

/* The global scope comes first, since a program may hold its own copy of a library's variable. */
static void *variable(const void *inside, const char *name)
{
    void *own = hook_find_beside(inside, name);
    void *copy = own ? hook_find_global(name) : NULL;
    return copy ? copy : own;
}

void mpi_identify(const struct hook_call *row)
{
    struct mpi_library *library = &mpi_library;
    /* A serial stand-in for MPI has no PMPI_ names; a profiling tool has no library of its own. */
    library->inside = row->real;
    const void *inside = mpi_function(INDEX_Comm_rank);
    enum mpi_abi abi = MPI_ABI_FOREIGN;
    library->handle_mask = UINTPTR_MAX;
    /* A library with the standard ABI may export its native one's names as well. */
    if (speaks_standard_abi(inside)) {
        abi = MPI_ABI_STANDARD;
        library->proc_null = STANDARD_PROC_NULL;
        library->world = STANDARD_WORLD;
        library->self = STANDARD_SELF;
        library->no_comm = STANDARD_NO_COMM;
        library->no_request = STANDARD_NO_REQUEST;
    } else if ((library->world = (word)variable(inside, "ompi_mpi_comm_world"))) {
        library->self = (word)variable(inside, "ompi_mpi_comm_self");
        abi = MPI_ABI_OPEN_MPI;
        library->proc_null = OPEN_MPI_PROC_NULL;
        library->no_comm = (word)variable(inside, "ompi_mpi_comm_null");
        library->no_request = (word)variable(inside, "ompi_request_null");
        library->empty_request = (word)variable(inside, "ompi_request_empty");
    } else if (hook_find_beside(inside, "MPIR_Dup_fn")) {
        abi = MPI_ABI_MPICH;
        library->proc_null = MPICH_PROC_NULL;
        library->handle_mask = UINT32_MAX;
        library->world = MPICH_WORLD;
        library->self = MPICH_SELF;
        library->no_comm = MPICH_NO_COMM;
        library->status_ignore = MPICH_STATUS_IGNORE;
    }
    if (inside)
        library->inside = inside;
    ll_self_uses(mpi_runtime.name);
    hook_board_before_ranks();
    library->abi = abi;
    mpi_callers_before_start();
    library->is_open_mpi = abi != MPI_ABI_FOREIGN && hook_find_beside(inside, "opal_progress");
    if (abi != MPI_ABI_FOREIGN && !library->is_open_mpi)
        mpi_mpich_before_start();
}

bool mpi_version(char text[MPI_LONGEST_VERSION])
{
    void *ask = hook_find_beside(mpi_library.inside, "PMPI_Get_library_version");
    return ask && !HOOK_CALL(ask, (word)text, (word) & (int){0});
}

static void find_place_in_session(word session, int *rank, int *size)
{
    word group = 0;
    if (MPI_CALL(Group_from_session_pset, session, (word) "mpi://WORLD", (word)&group))
        return;
    MPI_CALL(Group_rank, group, (word)rank);
    MPI_CALL(Group_size, group, (word)size);
    MPI_CALL(Group_free, (word)&group);
}

void mpi_opened(const struct hook_call *row)
{
    mpi_library.users++;
    if (mpi_index_of(row) != INDEX_Session_init)
        mpi_library.has_world = true;
}

void mpi_started(const struct hook_call *row, const word *args)
{
    struct mpi_library *library = &mpi_library;
    /* Each session has a level of thread support of its own, so the highest is assumed. */
    int saved = errno, rank = 0, size = 0, level = INT32_MAX;
    mpi_opened(row);
    if (library->has_world) {
        MPI_CALL(Comm_rank, library->world, (word)&rank);
        MPI_CALL(Comm_size, library->world, (word)&size);
        MPI_CALL(Query_thread, (word)&level);
    } else {
        bool narrow = library->handle_mask == UINT32_MAX;
        find_place_in_session(narrow ? *(const uint32_t *)args[2] : *(const word *)args[2], &rank,
                              &size);
    }
    ll_self_enter_ranks(rank, size);

    library->bell = ll_self_bell();
    library->own_bit = ll_doorbell_bit(rank);
    library->threaded = level > (library->abi == MPI_ABI_STANDARD ? STANDARD_THREAD_SERIALIZED
                                                                  : MPICH_THREAD_SERIALIZED);
    library->shares_progress = library->threaded && (library->is_open_mpi || library->is_intel);
    hook_board_ranked(BOARD_WORLD, library->threaded);
    library->started = true;
    if (library->is_open_mpi)
        mpi_progress_attach();
    else
        mpi_mpich_after_start();
    hook_redirect_imports(&mpi_runtime, library->inside);
    errno = saved;
}

/* For programs that start with a session. The loader has resolved the weak reference, so programs
 * without such a library pay nothing. */
__attribute__((weak, visibility("default"))) int PMPI_Session_init(void);
__attribute__((constructor)) static void hook_sessions(void)
{
    if (!PMPI_Session_init)
        return;
    hook_redirect_imports(&mpi_runtime, (void *)PMPI_Session_init);
}
