/* The exported MPI functions and their tables, made from calls.def. The PMPI_ names are hooked
 * too, because Fortran bindings call those directly. */
#include "hook/mpi/quick.h"

#include "hook/params.h"

static struct hook_call calls[2 * MPI_CALL_COUNT];

#define BOTH(wrapper, name, role, arity)                                    \
    MPI_INLINE word enter_##name(struct hook_call *row, const word *args,   \
                                 const struct hook_site *site)              \
    {                                                                       \
        return mpi_enter(INDEX_##name, MPI_##role, arity, row, args, site); \
    }                                                                       \
    wrapper(MPI_##name, arity, enter_##name, &calls[INDEX_##name])          \
        wrapper(PMPI_##name, arity, enter_##name, &calls[MPI_CALL_COUNT + INDEX_##name])
#define CALL(name, role, arity, params) BOTH(HOOK_WRAPPER, name, role, arity)
#define NEWER(name, role, arity, params) BOTH(HOOK_LOCAL_WRAPPER, name, role, arity)
#include "hook/mpi/calls.def"
#undef CALL
#undef NEWER

#define ROWS(unexported, name, role, arity, params)                                            \
    [INDEX_##                                                                                  \
        name] = {"MPI_" #name, (void *)wrap_MPI_##name, arity, MPI_##role, unexported, params, \
                 NULL},                                                                        \
        [MPI_CALL_COUNT + INDEX_##name] = {                                                    \
            "PMPI_" #name, (void *)wrap_PMPI_##name, arity, MPI_##role, unexported, params, NULL},
#define CALL(...) ROWS(false, __VA_ARGS__)
#define NEWER(...) ROWS(true, __VA_ARGS__)
static struct hook_call calls[2 * MPI_CALL_COUNT] = {
#include "hook/mpi/calls.def"
};

const struct hook_table hook_mpi_table = {"MPI_", calls, MPI_CALL_COUNT};
const struct hook_table hook_pmpi_table = {"PMPI_", calls + MPI_CALL_COUNT, MPI_CALL_COUNT};

enum mpi_index mpi_index_of(const struct hook_call *row)
{
    return (enum mpi_index)(row - (row < calls + MPI_CALL_COUNT ? calls : calls + MPI_CALL_COUNT));
}

const struct mpi_layout *mpi_layout_of(const struct hook_call *row)
{
    static struct {
        _Atomic bool ready;
        struct mpi_layout layout;
    } known[MPI_CALL_COUNT];
    enum mpi_index index = mpi_index_of(row);
    if (!known[index].ready) {
        known[index].layout = (struct mpi_layout){
            .dest = (int8_t)hook_param_of_kind(row, HOOK_DEST),
            .source = (int8_t)hook_param_of_kind(row, HOOK_SOURCE),
            .comm = (int8_t)hook_param_of_kind(row, HOOK_COMM),
            .window = (int8_t)hook_param_of_kind(row, HOOK_WINDOW),
        };
        known[index].ready = true;
    }
    return &known[index].layout;
}

void *mpi_function(enum mpi_index index)
{
    return hook_real(&calls[MPI_CALL_COUNT + index], mpi_library.inside);
}
