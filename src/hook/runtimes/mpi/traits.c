/* Reading what a call does from its name and parameters, once. */
#include "hook/runtimes/mpi/traits.h"

#include <string.h>

struct mpi_traits mpi_traits[MPI_CALL_COUNT];

static int8_t named(const struct hook_call *row, const char *name, const char *other)
{
    int at = hook_param_named(row, name);
    return (int8_t)(at >= 0 || !other ? at : hook_param_named(row, other));
}

static bool holds_any(const char *name, const char *const *parts)
{
    while (*parts && !strstr(name, *parts))
        parts++;
    return *parts;
}
#define HOLDS(name, ...) holds_any(name, (const char *const[]){__VA_ARGS__, NULL})

__attribute__((noinline)) void mpi_find_traits(const struct hook_call *row, struct mpi_traits *kept)
{
    const struct hook_layout *at = hook_layout_of(row);
    const char *name = hook_first_name(row);
    enum mpi_role role = row->role;
    bool takes = (role == MPI_COMPLETE && !strstr(name, "flush")) || role == MPI_POLL ||
                 HOLDS(name, "_Start", "_Cancel");
    bool among_members = (role == MPI_GROUP || role == MPI_POST_GROUP) && at->comm >= 0 &&
                         !HOLDS(name, "Comm_create_group");
    struct mpi_traits traits = {
        .dest = at->comm < 0 ? -1 : at->dest,
        .source = at->source,
        .send_tag = named(row, "sendtag", "tag"),
        .receive_tag = named(row, "recvtag", "tag"),
        .count = at->count >= 0 ? at->count : at->long_count,
        .comm = at->comm,
        .requests = takes ? named(row, "request", "array_of_requests") : -1,
        .request_count = named(row, "array_of_requests", NULL) >= 0 ? 0 : -1,
        .new_request = takes || strstr(name, "Pready") ? -1 : named(row, "request", NULL),
        .new_comm = named(row, "newcomm", "comm_cart"),
        .counts = role != MPI_PREPARE && role != MPI_POLL && !strstr(name, "_Probe"),
        .any = HOLDS(name, "any", "some"),
    };
    if (traits.requests >= 0 && traits.requests == hook_param_of_kind(row, HOOK_HANDLE))
        traits.requests = -1; /* It is given the handle itself, not its place. */
    if (traits.new_comm < 0)
        traits.new_comm = named(row, "comm_graph", "comm_dist_graph");
    /* An empty reduction may return at once, but then it is never seen to wait. */
    if (among_members && !HOLDS(name, "_spawn", "_accept", "_connect", "Intercomm_", "File_"))
        traits.collective = HOLDS(name, "arrier", "llreduce") ? BOARD_JOIN_ALL : BOARD_JOIN;
    traits.counts &= among_members || traits.dest >= 0 || traits.source >= 0;
    static atomic_flag writing = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&writing))
        ll_relax();
    if (!kept->ready)
        memcpy(&kept->dest, &traits.dest, sizeof traits - offsetof(struct mpi_traits, dest));
    kept->ready = true;
    atomic_flag_clear(&writing);
}
