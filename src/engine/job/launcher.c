/* What an MPI launcher tells the processes that it starts. */
#include "engine/job/launcher.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>

/* The first of these variables that holds a number, or -1. */
static int first_number(const char *const *variables)
{
    for (int64_t value = 0; *variables; variables++) {
        const char *text = getenv(*variables);
        if (text && ll_parse_integer(text, 0, INT_MAX, &value))
            return (int)value;
    }
    return -1;
}

#define NUMBER_IN(...) first_number((const char *[]){__VA_ARGS__, NULL})

uint64_t ll_launcher_key(void)
{
    /* Hydra names no job, but gives each rank a socket to the one proxy on its host. */
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    int fd = NUMBER_IN("PMI_FD");
    if (fd > 0 && getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &proxy, &size) == 0 && proxy.pid > 0)
        return ll_hash(1, (uint64_t)proxy.pid);

    static const char *const names[] = {"PMIX_NAMESPACE", "PMI_PORT", "PALS_APID", "SLURM_STEP_ID"};
    for (size_t i = 0; i < LL_COUNT(names); i++) {
        const char *name = getenv(names[i]);
        if (name)
            return ll_hash_text(ll_hash(2, (uint64_t)NUMBER_IN("SLURM_JOB_ID")), name);
    }
    return 0;
}

int ll_local_rank(void)
{
    int rank = NUMBER_IN("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                         "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "LOCAL_RANK");
    /* Slurm comes last, since other launchers run inside it. A batch script has a SLURM_LOCALID
     * too, but is no step and no rank. */
    if (rank < 0 && NUMBER_IN("SLURM_STEP_ID") >= 0)
        rank = NUMBER_IN("SLURM_LOCALID");
    return rank;
}

int ll_local_ranks(void)
{
    return NUMBER_IN("OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE",
                     "PALS_LOCAL_SIZE", "LOCAL_WORLD_SIZE");
}
