/* What an MPI call's arguments say: how many bytes, and with whom. The library is asked about a
 * handle only after the call has succeeded, and only if the standard says that the call read it. */
#include "hook/runtimes/mpi/mpi.h"

#include "base/hash.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { STANDARD_BYTE = 0x247 };

/* Positions in a call's arguments, or -1. A collective has two sides. */
struct shape {
    _Atomic bool ready;
    int8_t buffer, count, type, other_count, other_type, counts, root, status;
    bool large, receives;
};
static struct shape shapes[MPI_CALL_COUNT];
static _Atomic uint32_t type_era = 1;

void mpi_forget_types(void)
{
    type_era++;
}

static int8_t named(const struct hook_call *row, const char *name)
{
    return (int8_t)hook_param_named(row, name);
}

__attribute__((noinline)) static void find_shape(const struct hook_call *row, struct shape *shape)
{
    const char *name = row->name;
    bool scatters = strstr(name, "catter") && !strstr(name, "educe");
    bool two_sided = named(row, "sendtype") >= 0 && row->role != MPI_SEND && row->role != MPI_POST;
    bool moves_data = row->role > MPI_PREPARE || strstr(name, "read") || strstr(name, "write");
    shape->large =
        hook_param_of_kind(row, HOOK_LONG_COUNT) >= 0 || !strcmp(name + strlen(name) - 2, "_c");
    shape->count = (int8_t)hook_param_of_kind(row, shape->large ? HOOK_LONG_COUNT : HOOK_COUNT);
    shape->type = (int8_t)(moves_data ? hook_param_of_kind(row, HOOK_DATATYPE) : -1);
    shape->buffer = shape->other_count = shape->other_type = shape->counts = -1;
    if (two_sided && moves_data) {
        shape->buffer = named(row, scatters ? "recvbuf" : "sendbuf");
        shape->count = named(row, scatters ? "recvcount" : "sendcount");
        shape->type = named(row, scatters ? "recvtype" : "sendtype");
        shape->other_count = named(row, scatters ? "sendcount" : "recvcount");
        shape->other_type = named(row, scatters ? "sendtype" : "recvtype");
        shape->counts =
            strstr(name, "lltoallv") && !strstr(name, "eighbor") ? named(row, "sendcounts") : -1;
    }
    if (strstr(name, "et_accumulate")) { /* With MPI_NO_OP, its origin arguments are ignored. */
        shape->count = named(row, "result_count");
        shape->type = named(row, "result_datatype");
    }
    shape->root = named(row, "root");
    shape->status = (int8_t)hook_param_of_kind(row, HOOK_STATUS);
    shape->receives = row->role == MPI_RECEIVE && shape->type >= 0;
    shape->ready = true;
}

static int64_t size_of(struct mpi_thread *thread, word type)
{
    type &= mpi_library.handle_mask;
    struct mpi_type *known = &thread->types[ll_hash(0, type) % LL_COUNT(thread->types)];
    if (known->handle != type || known->era != type_era) {
        int saved = errno;
        *known = (struct mpi_type){.handle = type, .era = type_era};
        MPI_CALL(Type_size_x, type, (word)&known->size);
        errno = saved;
    }
    return ll_max(0, known->size);
}

static int64_t sum_of_counts(const struct shape *shape, const struct hook_call *row,
                             const word *args)
{
    word comm = args[hook_layout_of(row)->comm], counts = args[shape->counts];
    int inter = 0, size = 0;
    MPI_CALL(Comm_test_inter, comm, (word)&inter);
    HOOK_CALL(mpi_function(inter ? INDEX_Comm_remote_size : INDEX_Comm_size), comm, (word)&size);
    int64_t sum = 0;
    for (int i = 0; i < size; i++)
        sum += shape->large ? ((const int64_t *)counts)[i] : ((const int *)counts)[i];
    return sum;
}

static bool is_in_place(const struct shape *shape, const word *args)
{
    word in_place = mpi_library.abi == MPI_ABI_MPICH ? UINTPTR_MAX : 1;
    return shape->buffer >= 0 && args[shape->buffer] == in_place;
}

/* The size of this rank's own buffer; for a collective with two, of the one that every rank has. */
static int64_t bytes_of(struct mpi_thread *thread, const struct shape *shape,
                        const struct hook_call *row, const word *args)
{
    if (shape->type < 0 || (shape->root >= 0 && (int)args[shape->root] < 0))
        return 0;
    bool other = is_in_place(shape, args);
    int at = other ? shape->other_count : shape->count;
    int64_t count = at >= 0 ? (shape->large ? (int64_t)args[at] : (int)args[at])
                    : shape->counts >= 0 && !other ? sum_of_counts(shape, row, args)
                                                   : row->role == MPI_ACCESS;
    return count > 0 ? count * size_of(thread, args[other ? shape->other_type : shape->type]) : 0;
}

static const int *status_fields(word status)
{
    return (const int *)status + (mpi_library.abi == MPI_ABI_MPICH ? 2 : 0); /* source, then tag */
}

static int64_t bytes_received(word status)
{
    const uint32_t *fields = (const uint32_t *)status;
    int64_t bytes = 0;
    if (mpi_library.abi == MPI_ABI_MPICH)
        bytes = fields[0] | (int64_t)(fields[1] >> 1) << 32;
    else if (mpi_library.abi == MPI_ABI_OPEN_MPI)
        memcpy(&bytes, fields + 4, sizeof bytes);
    else
        MPI_CALL(Get_elements_x, status, STANDARD_BYTE, (word)&bytes);
    return bytes;
}

void mpi_decode(struct mpi_thread *thread, struct record *record)
{
    const struct hook_call *row = record->call;
    const word *args = record->args;
    struct shape *shape = &shapes[mpi_index_of(record->call)];
    if (!shape->ready)
        find_shape(row, shape);
    const struct hook_layout *layout = hook_layout_of(row);
    word status = shape->status < 0 ? mpi_library.status_ignore : args[shape->status];
    bool has_status = status != mpi_library.status_ignore;
    if (layout->dest >= 0 && (int)args[layout->dest] == mpi_library.proc_null)
        record->bytes = 0;
    else if (shape->receives && has_status)
        record->bytes = bytes_received(status);
    else
        record->bytes = bytes_of(thread, shape, row, args);
    if (row->role <= MPI_PREPARE || row->role == MPI_EPOCH)
        return;
    if (layout->dest >= 0)
        record->dest = mpi_world_rank(thread, row, args, (int)args[layout->dest]);
    if (layout->source >= 0) {
        int source = has_status ? status_fields(status)[0] : (int)args[layout->source];
        record->source = mpi_world_rank(thread, row, args, source);
    }
}

bool mpi_spell(const struct record *record, int kind, word value, char name[HOOK_LONGEST_SPELLING])
{
    const struct mpi_library *library = &mpi_library;
    const struct shape *shape = &shapes[mpi_index_of(record->call)];
    bool succeeded = !(int)record->result && library->started;
    const char *constant = NULL;
    int length = 0;
    if ((kind == HOOK_DEST || kind == HOOK_SOURCE) && (int)value < 0)
        constant = (int)value == library->proc_null ? "MPI_PROC_NULL"
                   : kind == HOOK_SOURCE            ? "MPI_ANY_SOURCE"
                                                    : NULL;
    else if (kind == HOOK_TAG && (int)value < 0 && succeeded)
        constant = "MPI_ANY_TAG";
    else if (kind == HOOK_COMM && (value & library->handle_mask) == library->world)
        constant = "MPI_COMM_WORLD";
    else if (kind == HOOK_STATUS && value == library->status_ignore)
        constant = "MPI_STATUS_IGNORE";
    if (constant)
        return snprintf(name, HOOK_LONGEST_SPELLING, "%s", constant) > 0;
    if (kind == HOOK_STATUS && succeeded && hook_layout_of(record->call)->source >= 0)
        return snprintf(name, HOOK_LONGEST_SPELLING, "{source=%d, tag=%d}", status_fields(value)[0],
                        status_fields(value)[1]) > 0;
    bool was_read = record->bytes > 0 && !is_in_place(shape, record->args);
    if (kind == HOOK_DATATYPE && succeeded && was_read && value == record->args[shape->type] &&
        !MPI_CALL(Type_get_name, value, (word)name, (word)&length) && length > 0)
        return true;
    bool handle = strchr("hTCW", kind);
    /* The Comm_ calls read their texts at the root only. */
    return (handle || (kind == HOOK_STRING && strstr(record->call->name, "Comm_"))) &&
           snprintf(name, HOOK_LONGEST_SPELLING, "%#llx",
                    (unsigned long long)(handle ? value & library->handle_mask : value)) > 0;
}
