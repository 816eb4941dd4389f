/* Loading and starting OpenSHMEM, and allocating the region. */
#include "remote/shmem/symmetric.h"

#include "core/error.h"
#include "remote/launch/meeting.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>

#define BY_OP(prefix)                                                    \
    {                                                                    \
        prefix##add, prefix##and, prefix## or, prefix## xor, prefix##set \
    }

static int load(struct ll_library *library, struct ll_shmem_functions *functions)
{
    /* Open MPI's memory hooks crash shmem_finalize. A user's own setting stands. */
    setenv("OMPI_MCA_memory", "^patcher", false);
    int status = ll_library_open(library, "liboshmem.so.40");
    if (status)
        return status;
    ll_shmem_point_at_program(library->handle);
    LL_SHMEM_FUNCTIONS(LL_FIND_FUNCTION)
    return ll_library_check(library);
}

/* Starting it again is harmless, and the library finalizes itself when the process exits. */
static int start(const struct ll_shmem_functions *call, uint32_t flags)
{
    int level = SHMEM_THREAD_SINGLE;
    int code = call->shmem_init_thread(SHMEM_THREAD_SERIALIZED, &level);
    if (code)
        return ll_fail(EIO, "OpenSHMEM: shmem_init_thread gave error %d", code);
    call->shmem_query_thread(&level);
    if (flags & LULL_REMOTE_THREADS && level < SHMEM_THREAD_SERIALIZED)
        return ll_fail(ENOTSUP, "threads need OpenSHMEM started with SHMEM_THREAD_SERIALIZED");
    return 0;
}

/* Allocating unequal sizes would put the symmetric heaps out of step for good. */
static int check_sizes(const struct ll_shmem *shmem, uint64_t bytes)
{
    const struct ll_shmem_functions *call = &shmem->call;
    uint64_t *size = call->shmem_align(sizeof *size, sizeof *size), theirs = bytes;
    if (!size)
        return ll_fail(ENOMEM, "the symmetric heap is full");
    *size = bytes;
    call->shmem_barrier_all();
    for (int rank = 0; theirs == bytes && rank < shmem->transport.ranks; rank++)
        call->shmem_getmem(&theirs, size, sizeof theirs, rank);
    call->shmem_free(size);
    return theirs == bytes ? 0 : ll_fail(EINVAL, "the ranks differ in their region_bytes");
}

static int allocate(struct ll_shmem *shmem, uint64_t bytes)
{
    struct ll_transport *transport = &shmem->transport;
    if (!(transport->region = shmem->call.shmem_align(64, (bytes + 63) / 64 * 64)))
        return ll_fail(ENOMEM,
                       "the symmetric heap has no room for %" PRIu64
                       " bytes; raise SHMEM_SYMMETRIC_SIZE",
                       bytes);
    memset(transport->region, 0, bytes);
    shmem->call.shmem_barrier_all();
    transport->unattended = true;
    for (int rank = 0; rank < transport->ranks; rank++)
        transport->unattended &= shmem->call.shmem_ptr(transport->region, rank) != NULL;
    transport->rest = transport->unattended ? LL_REST_ENGINE : LL_REST_AWAKE;
    return 0;
}

void ll_shmem_close(struct ll_transport *transport, bool together)
{
    struct ll_shmem *shmem = (struct ll_shmem *)transport;
    if (together)
        shmem->call.shmem_free(transport->region);
    free(shmem);
}

int ll_shmem_open(const struct lull_remote_options *options, struct ll_transport **transport)
{
    if (ll_launcher_kind() == LL_LAUNCHER_PMI)
        return ll_fail(ENOTSUP, "OpenSHMEM needs oshrun or Open MPI's mpiexec, not MPICH's");
    struct ll_shmem_functions call;
    int status = load(&(struct ll_library){0}, &call);
    if (status || (status = start(&call, options->flags)))
        return status;
    struct ll_shmem *shmem = malloc(sizeof *shmem);
    if (!shmem)
        return ll_fail(ENOMEM, "no memory for a remote");
    *shmem = (struct ll_shmem){
        .transport = {.ops = &ll_shmem_ops,
                      .rank = call.shmem_my_pe(),
                      .ranks = call.shmem_n_pes(),
                      .timeout = options->timeout_ns,
                      .info = {.api = LULL_OVER_SHMEM,
                               .provider = "Open MPI",
                               .window = options->window}},
        .room = options->window,
        .update32 = BY_OP(call.shmem_uint_atomic_),
        .update64 = BY_OP(call.shmem_ulong_atomic_),
        .progress = dlsym(RTLD_DEFAULT, "opal_progress"),
        .call = call,
    };
    if ((status = check_sizes(shmem, options->region_bytes)) ||
        (status = allocate(shmem, options->region_bytes)))
        free(shmem);
    else
        *transport = &shmem->transport;
    return status;
}
