/* Choosing, loading, starting and ending an OpenSHMEM: Open MPI's or Sandia's. */
#include "lib/remote/shmem/symmetric.h"

#include "base/error.h"
#include "base/imports.h"
#include "lib/remote/launch/meeting.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int ll_shmem_unclosed;

static int init(const struct ll_shmem_functions *call)
{
    int code = call->shmem_init_thread(LL_SHMEM_THREAD_SERIALIZED, &(int){0});
    return code ? ll_fail(EIO, "OpenSHMEM: shmem_init_thread gave error %d", code) : 0;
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

/* Starting it again is harmless, and it finalizes itself when the process exits. */
static int start_open_mpi(struct ll_library *library, struct ll_shmem_functions *functions)
{
    LL_SHMEM_FUNCTIONS(LL_FIND_FUNCTION)
    LL_FIND_FUNCTION(opal_progress)
    int status = ll_library_status(library);
    if (status)
        return status;
    /* Its memory hooks crash shmem_finalize. A user's own setting stands. */
    setenv("OMPI_MCA_memory", "^patcher", false);
    /* It registers every writable mapping below the symbol _end, and crashes past 32 of them. In a
     * program that is linked with it, that is the program's _end. Loaded later, it finds its own,
     * above every other library. So its import is pointed where the linker would have. */
    uintptr_t end = 0;
    dl_iterate_phdr(find_program_end, &end);
    ll_library_rebind(library, "_end", (void *)end);
    return init(functions);
}

/* Sandia's library aborts if it is started twice, and OpenSHMEM 1.5 has no call that tells. Where
 * it is built to check errors, any call before the start aborts too. So this reads the size of the
 * world's team, which is 0 until then. */
static bool sandia_is_started(const void *world_handle)
{
    const struct {
        int my_pe, start, stride, size;
    } *const *world = world_handle;
    return (*world)->size > 0;
}

/* It lets peers reach everything from __data_start to _end, which only a program that is linked
 * with it exports. Any other program has no symmetric variable, and gets a page that nobody uses.
 */
static void give_sandia_its_data(const struct ll_library *library)
{
    static _Alignas(4096) char page[4096];
    const void *data = dlsym(RTLD_DEFAULT, "__data_start");
    const char *owner = data ? ll_object_at(data) : NULL;
    if (owner && !*owner) /* the program */
        return;
    ll_library_rebind(library, "__data_start", page);
    ll_library_rebind(library, "_end", page + sizeof page);
}

static struct {
    pid_t pid;
    struct ll_shmem_functions call;
} sandia;

/* Runs before Sandia's own handler, which warns and then waits for all ranks. A rank that fails
 * while the others still use a remote would wait there for ever, so it ends the job. */
static void end_sandia(int exit_status, void *unused)
{
    (void)unused;
    if (getpid() != sandia.pid)
        return;
    if (exit_status && ll_shmem_unclosed && sandia.call.shmem_n_pes() > 1) {
        fflush(NULL);
        sandia.call.shmem_global_exit(exit_status);
    }
    sandia.call.shmem_finalize();
}

/* Under a launcher that it was not built for, each rank takes itself for the whole job. */
static int check_sandia_met_all(const struct ll_shmem_functions *call)
{
    const char *ranks =
        getenv(ll_launcher_kind() == LL_LAUNCHER_PMI ? "PMI_SIZE" : "OMPI_COMM_WORLD_SIZE");
    if (!ranks || call->shmem_n_pes() > 1 || !strcmp(ranks, "1"))
        return 0;
    return ll_fail(ENOTSUP,
                   "Sandia OpenSHMEM sees one rank of %.10s: it was built for another launcher, "
                   "which OSHRUN_LAUNCHER can name to its oshrun",
                   ranks);
}

static int start_sandia(struct ll_library *library, struct ll_shmem_functions *functions)
{
    LL_SHMEM_FUNCTIONS(LL_FIND_FUNCTION)
    LL_SANDIA_FUNCTIONS(LL_FIND_FUNCTION)
    LL_FIND_FUNCTION(shmem_uint_test)
    const void *world = ll_library_symbol(library, "SHMEM_TEAM_WORLD");
    if (ll_library_status(library))
        return ll_fail(ENOTSUP, "%s; Lull needs Sandia OpenSHMEM 1.5 or later", lull_error());
    if (!sandia_is_started(world)) {
        give_sandia_its_data(library);
        int status = init(functions);
        if (status)
            return status;
        sandia.pid = getpid();
        sandia.call = *functions;
        on_exit(end_sandia, NULL);
    }
    return check_sandia_met_all(functions);
}

static bool is_loaded(const char *file)
{
    return dlopen(file, RTLD_LAZY | RTLD_NOLOAD) != NULL;
}

/* The one that the process has already; or else Open MPI's, unless it is missing or the launcher
 * speaks PMI, which it does not. */
int ll_shmem_start(struct ll_shmem_functions *call, const char **title)
{
    struct ll_library library;
    bool under_pmi = ll_launcher_kind() == LL_LAUNCHER_PMI;
    *call = (struct ll_shmem_functions){0};
    if (under_pmi && is_loaded(LL_OSHMEM_LIBRARY))
        return ll_fail(ENOTSUP, "Open MPI's OpenSHMEM needs its own oshrun or mpiexec");
    if (!under_pmi && !is_loaded(LL_SANDIA_LIBRARY) &&
        !ll_library_load(&library, LL_OSHMEM_LIBRARY, LL_LIBRARY_GLOBAL)) {
        *title = "Open MPI";
        return start_open_mpi(&library, call);
    }
    if (ll_library_load(&library, LL_SANDIA_LIBRARY, LL_LIBRARY_GLOBAL))
        return ll_fail(ENOTSUP, "%s; for Sandia's, name its folder in LD_LIBRARY_PATH (%s)",
                       under_pmi ? "Open MPI's OpenSHMEM needs its own oshrun or mpiexec"
                                 : "Open MPI's OpenSHMEM, " LL_OSHMEM_LIBRARY ", cannot be loaded",
                       lull_error());
    *title = "Sandia OpenSHMEM";
    return start_sandia(&library, call);
}
