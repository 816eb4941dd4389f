/* Which of a process's facts a report shows: see secrets.h. */
#include "cmd/report/secrets.h"

#include "base/clock.h"

#include <fnmatch.h>

/* Their values are counts, or words that a runtime defines. */
static const char *const harmless[] = {
    "*_NUM_THREADS",
    "CUDA_@(VISIBLE_DEVICES|LAUNCH_BLOCKING|MODULE_LOADING)",
    "FI_@(PROVIDER|LOG_LEVEL)",
    "I_MPI_@(ADJUST_*|DEBUG|FABRICS|OFI_PROVIDER|PIN|PIN_DOMAIN|SPIN_COUNT|THREAD_YIELD|WAIT_MODE)",
    "LULL_@(WAIT|BUDGET|MAX_SLEEP|MAX_NAP|FIXED_SLEEP)",
    "MPIR_CVAR_@(*_ALGORITHM|ASYNC_PROGRESS|CH4_NETMOD|NOLOCAL|POLLS_BEFORE_YIELD)",
    "MPIR_CVAR_@(CH4_PROGRESS_THROTTLE|ENABLE_HEAVY_YIELD)",
    "NCCL_@(ALGO|DEBUG|PROTO|*_DISABLE)",
    "OMP_@(DYNAMIC|PLACES|PROC_BIND|SCHEDULE|WAIT_POLICY)",
    "OMPI_MCA_@(atomic|btl|coll|mtl|osc|pml|scoll|spml|mpi_yield_when_idle|mpi_oversubscribe)",
    "SHMEM_SYMMETRIC_SIZE",
    "UCX_@(LOG_LEVEL|NET_DEVICES|RNDV_THRESH|TLS)",
};

const char *ll_fact_shown(const struct ll_run_data *run, const struct ll_process_data *process,
                          const char *name, const char *value)
{
    if (run->shows_arguments)
        return value;
    if (name[0] != '$')
        return strcmp(name, "command") ? value : ll_fact(process, "program");
    for (size_t i = 0; i < LL_COUNT(harmless); i++)
        if (!fnmatch(harmless[i], name + 1, FNM_EXTMATCH))
            return value;
    return "(hidden)";
}
