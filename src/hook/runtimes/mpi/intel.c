/* Asking Intel MPI for turns. It yields by itself only when its ranks outnumber the cores.
 * Otherwise its own settings can make it yield once in 250 polls, which no brief wait
 * reaches. Lull answers its questions about them, so that the program's environment stays as it is.
 */
#include "hook/runtimes/mpi/mpi.h"

#include "hook/loader/start.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

HOOK_WARM struct ll_code mpi_intel_asked;

static char *variable_with_turns(const char *name)
{
    if (!strcmp(name, "I_MPI_THREAD_YIELD")) {
        mpi_progress_reached = true;
        return "2"; /* by sched_yield */
    }
    return strcmp(name, "I_MPI_SPIN_COUNT") ? getenv(name) : "250";
}

/* The launcher pins each rank, so the job's cores are those of the launcher's proxy. */
static bool each_rank_has_a_core(void)
{
    const char *ranks = getenv("MPI_LOCALNRANKS");
    cpu_set_t cores;
    return ranks && !sched_getaffinity(getppid(), sizeof cores, &cores) &&
           strtol(ranks, NULL, 10) <= CPU_COUNT(&cores);
}

void mpi_intel_before_start(void)
{
    if (hook_mode() == LL_MODE_OFF || getenv("I_MPI_THREAD_YIELD") || getenv("I_MPI_SPIN_COUNT") ||
        getenv("I_MPI_THREAD_SLEEP") || getenv("I_MPI_WAIT_MODE") || !each_rank_has_a_core() ||
        !ll_import_redirect(mpi_library.inside, "getenv", variable_with_turns))
        return;
    ll_code_set(&mpi_intel_asked, ll_code_of(basename(ll_object_at(mpi_library.inside))));
    mpi_library.sparse_turns = true;
}
