/* Opening and closing a remote: choosing its back end, and stacking the layers on it. */
#include "lib/remote/transport.h"

#include "base/clock.h"
#include "base/sized.h"
#include "lib/remote/launch/meeting.h"

#include <dlfcn.h>
#include <stdlib.h>

#define MOST_REGION_BYTES (UINT64_C(1) << LL_REGION_BITS)
#define DEFAULT_TIMEOUT (30 * LL_S)
enum { DEFAULT_WINDOW = 1024, MOST_WINDOW = 65536 };

#define LEFT_OUT(what, options, transport) \
    ((void)(options), (void)(transport),   \
     ll_fail(ENOTSUP, "Lull was built without the headers of " what))
#ifndef LL_HAVE_FABRIC
#define ll_fabric_open(options, meeting, transport) LEFT_OUT("libfabric", options, transport)
#endif
#ifndef LL_HAVE_MPICH
#define ll_mpich_open(...) LEFT_OUT("MPICH", __VA_ARGS__)
#endif
#ifndef LL_HAVE_OPENMPI
#define ll_openmpi_open(...) LEFT_OUT("Open MPI", __VA_ARGS__)
#endif

static int check_options(const struct lull_remote_options *options)
{
    const struct lull_fabric_choices *fabric = &options->fabric;
    const enum lull_choice choices[] = {fabric->inject, fabric->counter, fabric->selective,
                                        fabric->block};
    for (size_t i = 0; i < LL_COUNT(choices); i++)
        if ((unsigned)choices[i] > LULL_CHOICE_OFF)
            return ll_fail(EINVAL, "%d is not a lull_choice", (int)choices[i]);
    if (!options->region_bytes || options->region_bytes > MOST_REGION_BYTES)
        return ll_fail(EINVAL, "region_bytes must be from 1 byte to 1 TiB");
    if ((unsigned)options->api > LULL_OVER_MPI)
        return ll_fail(EINVAL, "%d is not a lull_remote_api", (int)options->api);
    if (options->flags & ~(LULL_REMOTE_MERGE | LULL_REMOTE_THREADS | LULL_REMOTE_SERVE))
        return ll_fail(EINVAL, "the flags %#x hold one that is unknown", options->flags);
    if (options->timeout_ns < 0)
        return ll_fail(EINVAL, "the timeout cannot be negative");
    if (options->window > MOST_WINDOW)
        return ll_fail(EINVAL, "the window may hold at most %d operations", MOST_WINDOW);
    if (options->provider && options->api != LULL_OVER_FABRIC)
        return ll_fail(EINVAL, "only libfabric has providers");
    if (options->gather && options->api > LULL_OVER_FABRIC)
        return ll_fail(EINVAL, "MPI and OpenSHMEM need their own launcher, not a gather function");
    return 0;
}

static int read_options(const struct lull_remote_options *given,
                        struct lull_remote_options *options)
{
    int status = ll_sized_read(options, sizeof *options, given, "lull_remote_options");
    if (status)
        return status;
    if (options->provider && options->api == LULL_OVER_AUTO)
        options->api = LULL_OVER_FABRIC;
    if (options->flags & LULL_REMOTE_SERVE)
        options->flags |= LULL_REMOTE_THREADS;
    options->timeout_ns =
        options->timeout_ns ? ll_min(options->timeout_ns, LL_FOREVER) : DEFAULT_TIMEOUT;
    options->window = options->window ? options->window : DEFAULT_WINDOW;
    return check_options(options);
}

/* The MPI that the program has loaded, or else the one that goes with the launcher. */
static int open_mpi(const struct lull_remote_options *options, struct ll_transport **transport)
{
    if (dlsym(RTLD_DEFAULT, "ompi_mpi_init"))
        return ll_openmpi_open(options, transport);
    if (dlsym(RTLD_DEFAULT, "PMPI_Init") || ll_launcher_kind() == LL_LAUNCHER_PMI)
        return ll_mpich_open(options, transport);
    int status = ll_openmpi_open(options, transport);
    bool neither = ll_launcher_kind() == LL_NO_LAUNCHER && !dlsym(RTLD_DEFAULT, "PMPI_Init");
    return status && neither ? ll_mpich_open(options, transport) : status;
}

static int open_backend(const struct lull_remote_options *options, struct ll_transport **transport)
{
    if (options->api == LULL_OVER_MPI)
        return open_mpi(options, transport);
    if (options->api == LULL_OVER_SHMEM)
        return ll_shmem_open(options, transport);
    struct ll_meeting meeting;
    int status = ll_meeting_open(&meeting, options);
    if (status)
        return status;
    if (options->api == LULL_OVER_LOCAL || (options->api == LULL_OVER_AUTO && meeting.one_host))
        return ll_local_open(options, &meeting, transport);
    status = ll_fabric_open(options, &meeting, transport);
    if (status == -ENOTSUP && options->api == LULL_OVER_AUTO && !options->gather)
        return open_mpi(options, transport);
    return status;
}

static int stack_layers(struct lull_remote *remote, uint32_t flags)
{
    int status = flags & LULL_REMOTE_MERGE ? ll_merge_wrap(&remote->top) : 0;
    bool serve = flags & LULL_REMOTE_SERVE && !remote->backend->unattended;
    if (!status && flags & LULL_REMOTE_THREADS && !remote->top->thread_safe &&
        !(status = ll_threads_wrap(&remote->top, serve)))
        remote->backend->locker = remote->top;
    ll_remote_set_top(remote, remote->top);
    return status;
}

int lull_remote_open(const struct lull_remote_options *given, struct lull_remote **opened)
{
    if (!opened)
        return ll_fail(EINVAL, "lull_remote_open needs a place for the remote");
    *opened = NULL;
    struct lull_remote_options options;
    int status = read_options(given, &options);
    if (status)
        return status;
    struct lull_remote *remote = calloc(1, sizeof *remote);
    if (!remote)
        return ll_fail(ENOMEM, "no memory for a remote");
    if (!(status = open_backend(&options, &remote->backend))) {
        remote->top = remote->backend;
        remote->ranks = remote->backend->ranks;
        remote->region_bytes = options.region_bytes;
        if ((status = stack_layers(remote, options.flags)))
            remote->ops.close(remote->top, status);
    }
    if (status)
        free(remote);
    else
        *opened = remote;
    return status;
}

int lull_remote_close(struct lull_remote *remote)
{
    if (!remote)
        return 0;
    int status = remote->ops.close(remote->top, lull_remote_barrier(remote));
    free(remote);
    return status;
}

int lull_remote_rank(const struct lull_remote *remote)
{
    return remote->backend->rank;
}

int lull_remote_ranks(const struct lull_remote *remote)
{
    return remote->ranks;
}

void *lull_remote_region(const struct lull_remote *remote)
{
    return remote->backend->region;
}

int lull_remote_info(const struct lull_remote *remote, struct lull_remote_info *info)
{
    if (!remote)
        return ll_fail(EINVAL, "the remote is NULL");
    return ll_sized_write(info, &remote->backend->info, sizeof *info, "lull_remote_info");
}
