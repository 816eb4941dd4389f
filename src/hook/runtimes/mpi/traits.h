/* What pending.c and awaited.c need to know of a call and of the requests that it is given. */
#ifndef LULL_HOOK_RUNTIMES_MPI_TRAITS_H
#define LULL_HOOK_RUNTIMES_MPI_TRAITS_H

#include "hook/runtimes/mpi/pending.h"

/* What a call's name and parameters say. Positions are -1 where there is none. */
struct mpi_traits {
    _Atomic bool ready;
    int8_t dest, source, send_tag, receive_tag, count, comm;
    int8_t requests, request_count; /* that it is given */
    int8_t new_request, new_comm;
    bool counts;        /* as a message, or as its communicator's next collective */
    uint8_t collective; /* the kind of its need, if that is its communicator's members */
    bool any;           /* one request is enough */
};
extern __attribute__((visibility("hidden"))) struct mpi_traits mpi_traits[MPI_CALL_COUNT];
void mpi_find_traits(const struct hook_call *row, struct mpi_traits *kept);

static inline const struct mpi_traits *mpi_traits_of(const struct hook_call *row)
{
    struct mpi_traits *traits = &mpi_traits[mpi_index_of(row)];
    if (!traits->ready)
        mpi_find_traits(row, traits);
    return traits;
}

static inline int mpi_request_count(const struct mpi_traits *traits, const word *args)
{
    if (traits->requests < 0 || !args[traits->requests])
        return 0;
    return traits->request_count < 0 ? 1 : (int)args[traits->request_count];
}

static inline struct mpi_request *mpi_known_request(word handle)
{
    struct mpi_request *entry = mpi_request_entry(handle);
    return MPI_LOAD(entry->handle) == handle ? entry : NULL;
}

/* The null request, and the one that stands for every send that was done at once. MPICH's other
 * handles have their top bit set. */
static inline bool mpi_is_done(word request)
{
    return mpi_library.abi == MPI_ABI_MPICH
               ? !(request >> 31)
               : request == mpi_library.no_request || request == mpi_library.empty_request;
}

#endif
