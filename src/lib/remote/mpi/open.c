/* Loading and starting MPI, and making the window. */
#include "lib/remote/mpi/rma.h"

#include "base/clock.h"
#include "base/error.h"
#include "engine/waiter.h"

#include <stdlib.h>
#include <unistd.h>

#ifdef OPEN_MPI
#define TITLE "Open MPI"
#define LIBRARY "libmpi.so.40"
#define SHARES_WINDOWS true
#define MAY_HANG_IN_FINALIZE false
/* Its handles are the addresses of variables in the library. Needs `library` in scope. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)ll_library_symbol(library, #global))
#else
#define TITLE "MPICH"
#define LIBRARY "libmpich.so.12"
#define OTHER_LIBRARY "libmpi.so.12"
#define SHARES_WINDOWS false
#define MAY_HANG_IN_FINALIZE true
#endif

struct handles {
    MPI_Comm world;
    MPI_Info no_info;
    MPI_Errhandler return_errors;
    MPI_Op max;
};

/* MPI cannot be started twice, so what Lull started stays up until the process exits. */
static struct {
    pid_t pid;
    int unclosed;
    bool spans_hosts;
    struct ll_mpi_functions call;
} started;

int LL_MPI_NAME(fail)(const struct ll_mpi *mpi, const char *name, int code)
{
    char text[MPI_MAX_ERROR_STRING] = "";
    mpi->call.MPI_Error_string(code, text, &(int){0});
    return ll_fail(EIO, TITLE ": %s gave error %d (%s)", name, code, text);
}

static int load(struct ll_library *library, struct ll_mpi *mpi, struct handles *handles)
{
    int status = ll_library_load(library, LIBRARY, LL_LIBRARY_GLOBAL);
#ifdef OTHER_LIBRARY
    if (status)
        status = ll_library_load(library, OTHER_LIBRARY, LL_LIBRARY_GLOBAL);
#endif
    if (status)
        return status;
    struct ll_mpi_functions *functions = &mpi->call;
    LL_MPI_FUNCTIONS(LL_FIND_FUNCTION)
    const MPI_Op ops[] = {
        [LULL_ADD] = MPI_SUM,  [LULL_AND] = MPI_BAND,     [LULL_OR] = MPI_BOR,
        [LULL_XOR] = MPI_BXOR, [LULL_SWAP] = MPI_REPLACE, [LULL_READ] = MPI_NO_OP};
    memcpy(mpi->ops, ops, sizeof ops);
    mpi->words[0] = MPI_UINT32_T;
    mpi->words[1] = MPI_UINT64_T;
    mpi->byte = MPI_BYTE;
    *handles = (struct handles){MPI_COMM_WORLD, MPI_INFO_NULL, MPI_ERRORS_RETURN, MPI_MAX};
    return ll_library_status(library);
}

/* Finalizing waits for all ranks, which one that gives up early must not do. */
static void finalize(int exit_status, void *unused)
{
    (void)unused;
    int finalized = 1;
    if (getpid() == started.pid && !exit_status && !started.unclosed)
        started.call.MPI_Finalized(&finalized);
    if (finalized)
        return;
    if (MAY_HANG_IN_FINALIZE && started.spans_hosts)
        ll_pause_before_finalize();
    started.call.MPI_Finalize();
}

static int start(const struct ll_mpi *mpi, uint32_t flags)
{
    int initialized, finalized, level = 0, status;
    mpi->call.MPI_Initialized(&initialized);
    mpi->call.MPI_Finalized(&finalized);
    if (finalized)
        return ll_fail(EINVAL, "MPI has been finalized");
    if (!initialized) {
        if ((status = LL_MPI_CALL(MPI_Init_thread, NULL, NULL, MPI_THREAD_SERIALIZED, &level)))
            return status;
        started.pid = getpid();
        started.call = mpi->call;
        on_exit(finalize, NULL);
    }
    mpi->call.MPI_Query_thread(&level);
    /* A program that started MPI itself calls it too, outside Lull's lock. */
    int needed = started.pid ? MPI_THREAD_SERIALIZED : MPI_THREAD_MULTIPLE;
    if (flags & LULL_REMOTE_THREADS && level < needed)
        return ll_fail(ENOTSUP, "threads need MPI to be started with MPI_THREAD_MULTIPLE");
    return 0;
}

static int join(struct ll_mpi *mpi, const struct handles *handles, uint64_t bytes)
{
    uint64_t mine[] = {bytes, ~bytes}, most[2];
    int status;
    if ((status = LL_MPI_CALL(MPI_Comm_dup, handles->world, &mpi->ranks)) ||
        (status = LL_MPI_CALL(MPI_Comm_set_errhandler, mpi->ranks, handles->return_errors)) ||
        (status = LL_MPI_CALL(MPI_Comm_rank, mpi->ranks, &mpi->transport.rank)) ||
        (status = LL_MPI_CALL(MPI_Comm_size, mpi->ranks, &mpi->transport.ranks)) ||
        (status =
             LL_MPI_CALL(MPI_Allreduce, mine, most, 2, mpi->words[1], handles->max, mpi->ranks)))
        return status;
    return most[0] == ~most[1] ? 0 : ll_fail(EINVAL, "the ranks differ in their region_bytes");
}

static bool on_one_host(const struct ll_mpi *mpi, const struct handles *handles)
{
    int near = 0;
    MPI_Comm host;
    if (!LL_MPI_CALL(MPI_Comm_split_type, mpi->ranks, MPI_COMM_TYPE_SHARED, 0, handles->no_info,
                     &host)) {
        mpi->call.MPI_Comm_size(host, &near);
        mpi->call.MPI_Comm_free(&host);
    }
    return near == mpi->transport.ranks;
}

/* The unified memory model lets ranks load and store anywhere in a shared window. That is
 * several times as fast as MPI's calls on the same window. */
static int go_direct(struct ll_mpi *mpi)
{
    int *model, has_model;
    int status = LL_MPI_CALL(MPI_Win_get_attr, mpi->window, MPI_WIN_MODEL, &model, &has_model);
    if (status || !has_model || *model != MPI_WIN_UNIFIED)
        return status;
    status = ll_direct_allocate(&mpi->direct);
    for (int rank = 0; !status && rank < mpi->transport.ranks; rank++)
        status = LL_MPI_CALL(MPI_Win_shared_query, mpi->window, rank, &(MPI_Aint){0}, &(int){0},
                             &mpi->direct.regions[rank]);
    mpi->transport.ops = &LL_MPI_NAME(direct_ops);
    return status;
}

static int make_window(struct ll_mpi *mpi, const struct handles *handles, uint64_t bytes)
{
    /* Ranks on one host may get adjoining memory, which must not share a cache line. */
    MPI_Aint rounded = (MPI_Aint)(bytes + 63) / 64 * 64;
    started.spans_hosts = !on_one_host(mpi, handles);
    /* On one host, Open MPI 4.1 crashes in a compare-and-swap on an ordinary window. */
    bool shared = mpi->transport.unattended = SHARES_WINDOWS && !started.spans_hosts;
    mpi->transport.rest = shared ? LL_REST_ENGINE : LL_REST_AWAKE;
    int code = (shared ? mpi->call.MPI_Win_allocate_shared : mpi->call.MPI_Win_allocate)(
        rounded, 1, handles->no_info, mpi->ranks, &mpi->transport.region, &mpi->window);
    int status = ll_mpi_check(mpi, "MPI_Win_allocate", code);
    if (status ||
        (status = LL_MPI_CALL(MPI_Win_set_errhandler, mpi->window, handles->return_errors)) ||
        (status = LL_MPI_CALL(MPI_Win_lock_all, MPI_MODE_NOCHECK, mpi->window)) ||
        (shared && (status = go_direct(mpi))))
        return status;
    memset(mpi->transport.region, 0, bytes);
    return mpi->transport.ops->barrier(&mpi->transport);
}

int LL_MPI_NAME(close)(struct ll_transport *transport, int status)
{
    struct ll_mpi *mpi = (struct ll_mpi *)transport;
    if (!status && !(status = LL_MPI_CALL(MPI_Win_unlock_all, mpi->window)) &&
        !(status = LL_MPI_CALL(MPI_Win_free, &mpi->window)) &&
        !(status = LL_MPI_CALL(MPI_Comm_free, &mpi->ranks)))
        started.unclosed--;
    free(mpi->direct.regions);
    free(mpi);
    return status;
}

int LL_MPI_NAME(open)(const struct lull_remote_options *options, struct ll_transport **transport)
{
    size_t words = options->window + LL_VECTOR_BYTES / sizeof(uint64_t);
    struct ll_mpi *mpi = calloc(1, sizeof *mpi + words * sizeof(uint64_t));
    if (!mpi)
        return ll_fail(ENOMEM, "no memory for a remote");
    mpi->transport = (struct ll_transport){
        .ops = &LL_MPI_NAME(ops),
        .timeout = options->timeout_ns,
        .vector_runs = 1,
        .vector_bytes = LL_VECTOR_BYTES,
        .info = {.api = LULL_OVER_MPI, .provider = TITLE, .window = options->window},
    };
    mpi->target = LL_MPI_NO_RANK;
    mpi->staged = mpi->staging = (uint64_t *)(mpi + 1);
    mpi->staging_end = mpi->staging + options->window;
    struct handles handles;
    int status;
    if ((status = load(&(struct ll_library){0}, mpi, &handles)) ||
        (status = start(mpi, options->flags)) ||
        (status = join(mpi, &handles, options->region_bytes)) ||
        (status = make_window(mpi, &handles, options->region_bytes)))
        return LL_MPI_NAME(close)(&mpi->transport, status);
    started.unclosed++;
    *transport = &mpi->transport;
    return 0;
}
