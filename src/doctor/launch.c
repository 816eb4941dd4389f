/* This process's place among the ranks that a launcher started on this host. */
#include "doctor/launch.h"

#include "core/text.h"

#include <limits.h>
#include <stdlib.h>

static int number_in(const char *const *variables)
{
    for (int64_t value = 0; *variables; variables++) {
        const char *text = getenv(*variables);
        if (text && ll_parse_integer(text, 0, INT_MAX, &value))
            return (int)value;
    }
    return -1;
}

int ll_local_rank(void)
{
    int rank = number_in((const char *[]){"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                                          "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID",
                                          "LOCAL_RANK", NULL});
    /* Slurm comes last, since other launchers run inside it. A batch script has a SLURM_LOCALID
     * too, but is no step and no rank. */
    if (rank < 0 && number_in((const char *[]){"SLURM_STEP_ID", NULL}) >= 0)
        rank = number_in((const char *[]){"SLURM_LOCALID", NULL});
    return rank;
}

int ll_local_ranks(void)
{
    return number_in((const char *[]){"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                                      "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE",
                                      "LOCAL_WORLD_SIZE", NULL});
}
