/* The exported MPI functions and their tables, made from calls.def. The PMPI_ names are hooked
 * too, because Fortran bindings call those directly. */
#include "hook/runtimes/mpi/quick.h"

/* Kept side by side, since a page of code is a TLB miss after each switch of process. */
#define FREQUENT(name, arity)                                                               \
    __attribute__((hot)) static word wrap_MPI_##name(HOOK_EACH_##arity(word));              \
    __attribute__((hot)) static word long_MPI_##name(HOOK_EACH_##arity(word), const void *, \
                                                     const word *);                         \
    __attribute__((hot)) HOOK_EXPORT word MPI_##name(HOOK_EACH_##arity(word))
FREQUENT(Send, 6);
FREQUENT(Recv, 7);
FREQUENT(Sendrecv, 12);
FREQUENT(Isend, 7);
FREQUENT(Irecv, 7);
FREQUENT(Wait, 2);
FREQUENT(Waitall, 3);
FREQUENT(Test, 3);
FREQUENT(Testall, 4);
FREQUENT(Bcast, 5);
FREQUENT(Allreduce, 6);
FREQUENT(Barrier, 1);
FREQUENT(Iprobe, 5);
FREQUENT(Start, 1);
FREQUENT(Request_free, 1);
FREQUENT(Comm_rank, 2);
FREQUENT(Comm_size, 2);
FREQUENT(Get_count, 3);

/* One copy serves the calls that gain nothing from having their own. */
__attribute__((noinline)) static word enter_any(struct hook_call *row, const word *args,
                                                const struct hook_site *site)
{
    return mpi_enter(mpi_index_of(row), row->role, row->arity, row, args, site);
}

/* A wrapper changes what a call leaves on the stack, and so what a program finds in a variable that
 * it never set. Collectives have the time to leave zeros there, which are alike on all ranks. */
#define LEAVES_ZEROS(role) ((role) == MPI_GROUP || (role) == MPI_FREE)

/* As a tail call, it also covers the frame of its caller. */
__attribute__((noinline, hot)) static word clear_dead_stack(word result)
{
    /* explicit_bzero would touch three pages, and a string instruction is slow to start. */
    typedef word pair __attribute__((vector_size(2 * sizeof(word))));
    __attribute__((unused)) volatile pair dead[64];
#pragma GCC unroll 16
    for (size_t i = 0; i < LL_COUNT(dead); i++)
        dead[i] = (pair){0};
    return result;
}

/* A shortcut is tried, and the stack is cleared, without a frame. For those calls the long way is a
 * function of its own, which is told where the program called from. */
#define LONG_WAY(symbol, arity) \
    long_##symbol(HOOK_EACH_##arity(), __builtin_return_address(0), __builtin_dwarf_cfa())
#define WRAPPER(symbol, name, role, arity, row)                                                \
    __attribute__((noinline)) static word long_##symbol(HOOK_EACH_##arity(word),               \
                                                        const void *caller, const word *stack) \
    {                                                                                          \
        const struct hook_site site = {caller, stack};                                         \
        return enter_##name(row, HOOK_ARGS(arity), &site);                                     \
    }                                                                                          \
    HOOK_INLINE void *shortcut_##symbol(HOOK_EACH_##arity(word))                               \
    {                                                                                          \
        return mpi_shortcut(INDEX_##name, MPI_##role, row, HOOK_ARGS(arity));                  \
    }                                                                                          \
    __attribute__((noinline)) static word counted_##symbol(HOOK_EACH_##arity(word),            \
                                                           const word *stack)                  \
    {                                                                                          \
        struct profile_call *entry = mpi_count_poll(row, stack);                               \
        word result = ((word(*)(HOOK_EACH_##arity(word)))(row)->real)(HOOK_EACH_##arity());    \
        return mpi_counted_poll(entry, INDEX_##name, arity, HOOK_ARGS(arity), result);         \
    }                                                                                          \
    static word wrap_##symbol(HOOK_EACH_##arity(word))                                         \
    {                                                                                          \
        if (LEAVES_ZEROS(MPI_##role))                                                          \
            return clear_dead_stack(LONG_WAY(symbol, arity));                                  \
        if (!MPI_HAS_SHORTCUT(INDEX_##name, MPI_##role))                                       \
            HOOK_DISPATCH(arity, enter_##name, row);                                           \
        void *real = shortcut_##symbol(HOOK_EACH_##arity());                                   \
        if (!real && MPI_##role == MPI_POLL && mpi_may_just_count(row))                        \
            return counted_##symbol(HOOK_EACH_##arity(), __builtin_dwarf_cfa());               \
        if (!real)                                                                             \
            return LONG_WAY(symbol, arity);                                                    \
        word result = ((word(*)(HOOK_EACH_##arity(word)))real)(HOOK_EACH_##arity());           \
        if (MPI_##role == MPI_POST && !(int)result)                                            \
            mpi_pending_posted(HOOK_ARGS(arity), INDEX_##name != INDEX_Irecv);                 \
        return result;                                                                         \
    }
#define NEWER(name, role, arity, params)                                         \
    HOOK_INLINE word enter_##name(struct hook_call *row, const word *args,       \
                                  const struct hook_site *site)                  \
    {                                                                            \
        return MPI_IS_INLINED(INDEX_##name, MPI_##role)                          \
                   ? mpi_enter(INDEX_##name, MPI_##role, arity, row, args, site) \
                   : enter_any(row, args, site);                                 \
    }                                                                            \
    WRAPPER(MPI_##name, name, role, arity, &mpi_calls[INDEX_##name])             \
    WRAPPER(PMPI_##name, name, role, arity, &mpi_calls[MPI_CALL_COUNT + INDEX_##name])
#define CALL(name, role, arity, params)    \
    NEWER(name, role, arity, params)       \
    HOOK_EXPORT_WRAPPER(MPI_##name, arity) \
    HOOK_EXPORT_WRAPPER(PMPI_##name, arity)
#include "hook/runtimes/mpi/calls.def"
#undef CALL
#undef NEWER

#define ROWS(unexported, name, role, arity, params)           \
    [INDEX_##name] = HOOK_ROW(arity, MPI_##role, unexported), \
    [MPI_CALL_COUNT + INDEX_##name] = HOOK_ROW(arity, MPI_##role, unexported),
#define CALL(...) ROWS(false, __VA_ARGS__)
#define NEWER(...) ROWS(true, __VA_ARGS__)
struct hook_call mpi_calls[2 * MPI_CALL_COUNT] = {
#include "hook/runtimes/mpi/calls.def"
#undef ROWS
};

HOOK_FILLER void fill(void){
#define ROWS(unexported, name, role, arity, params)        \
    HOOK_FILL(mpi_calls[INDEX_##name], MPI_##name, params) \
    HOOK_FILL(mpi_calls[MPI_CALL_COUNT + INDEX_##name], PMPI_##name, params)
#include "hook/runtimes/mpi/calls.def"
}

LL_THREAD_LOCAL struct mpi_thread *mpi_this_thread;

const struct hook_runtime mpi_runtime = {
    .name = "MPI",
    .names_itself = true,
    .calls = mpi_calls,
    .count = LL_COUNT(mpi_calls),
    .second_names = MPI_CALL_COUNT,
    .prefixes = {"MPI_", "PMPI_"},
    .sorted = true,
    .fill = fill,
    .libraries =
        (const char *const[]){"libmpi.so*", "libmpi_abi*", "libmpi_mpifh*", "libmpi_usempi*",
                              "libmpi_cxx*", "libmpifort*", "libmpicxx*", "libmpich*", NULL},
    .thread_size = sizeof(struct mpi_thread),
    .on_yield = mpi_progress_on_yield,
    .on_network_turn = mpi_progress_on_network_turn,
    .spell = mpi_spell,
};

void *mpi_function(enum mpi_index index)
{
    return hook_real(&mpi_calls[MPI_CALL_COUNT + index], mpi_library.inside);
}
