/* Loading and starting OpenSHMEM, and allocating the region. */
#include "remote/shmem/symmetric.h"

#include "core/error.h"
#include "remote/launch/meeting.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdlib.h>

#define BY_OP(prefix)                                                    \
    {                                                                    \
        prefix##add, prefix##and, prefix## or, prefix## xor, prefix##set \
    }

/* The program is visited first. */
static int find_program_end(struct dl_phdr_info *program, size_t size, void *end)
{
    (void)size;
    for (int i = 0; i < program->dlpi_phnum; i++) {
        const Elf64_Phdr *part = &program->dlpi_phdr[i];
        if (part->p_type == PT_LOAD)
            *(uintptr_t *)end = program->dlpi_addr + part->p_vaddr + part->p_memsz;
    }
    return 1;
}

/* Open MPI's OpenSHMEM registers every writable mapping below the symbol _end, and crashes past 32
 * of them. In a program that is linked with it, that is the program's _end. Loaded later, it finds
 * its own, above every other library. So its import is pointed where the linker would have. */
static void point_at_program(const struct ll_library *library)
{
    uintptr_t end = 0;
    dl_iterate_phdr(find_program_end, &end);
    ll_library_rebind(library, "_end", (void *)end);
}

static int load(struct ll_library *library, struct ll_shmem_functions *functions)
{
    /* Open MPI's memory hooks crash shmem_finalize. A user's own setting stands. */
    setenv("OMPI_MCA_memory", "^patcher", false);
    int status = ll_library_load(library, "liboshmem.so.40", LL_LIBRARY_GLOBAL);
    if (status)
        return status;
    point_at_program(library);
    LL_SHMEM_FUNCTIONS(LL_FIND_FUNCTION)
    return ll_library_status(library);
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

/* Gives 1 if all ranks call this with the same value, 0 if not, or a negative errno. */
static int all_have(const struct ll_shmem *shmem, uint64_t value)
{
    const struct ll_shmem_functions *call = &shmem->call;
    uint64_t *shown = call->shmem_align(sizeof *shown, sizeof *shown), theirs = value;
    if (!shown)
        return ll_fail(ENOMEM, "the symmetric heap is full");
    *shown = value;
    call->shmem_barrier_all();
    for (int rank = 0; theirs == value && rank < shmem->transport.ranks; rank++)
        call->shmem_getmem(&theirs, shown, sizeof theirs, rank);
    call->shmem_free(shown);
    return theirs == value;
}

/* Allocating unequal sizes would put the symmetric heaps out of step for good. */
static int check_sizes(const struct ll_shmem *shmem, uint64_t bytes)
{
    int same = all_have(shmem, bytes);
    return same < 0 ? same : same ? 0 : ll_fail(EINVAL, "the ranks differ in their region_bytes");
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
    return 0;
}

/* shmem_ptr() gives an address for loads and stores, if the other rank's memory is mapped. */
static void choose_ops(struct ll_shmem *shmem)
{
    struct ll_transport *transport = &shmem->transport;
    bool mapped = !ll_direct_allocate(&shmem->direct);
    for (int rank = 0; mapped && rank < transport->ranks; rank++)
        mapped = (shmem->direct.regions[rank] = shmem->call.shmem_ptr(transport->region, rank));
    transport->unattended = all_have(shmem, mapped) > 0 && mapped;
    transport->rest = transport->unattended ? LL_REST_ENGINE : LL_REST_AWAKE;
    transport->ops = transport->unattended ? &ll_shmem_direct_ops : &ll_shmem_ops;
}

int ll_shmem_close(struct ll_transport *transport, int status)
{
    struct ll_shmem *shmem = (struct ll_shmem *)transport;
    if (!status)
        shmem->call.shmem_free(transport->region);
    free(shmem->direct.regions);
    free(shmem);
    return status;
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
        .direct.transport = {.rank = call.shmem_my_pe(),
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
        (status = allocate(shmem, options->region_bytes))) {
        free(shmem);
        return status;
    }
    choose_ops(shmem);
    *transport = &shmem->transport;
    return 0;
}
