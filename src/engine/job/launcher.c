/* What an MPI launcher tells the processes that it starts. */
#include "engine/job/launcher.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

/* Hydra names no job, but gives each rank a socket to the one proxy on its host. Returns its id. */
static int proxy_process(void)
{
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    int fd = NUMBER_IN("PMI_FD");
    return fd > 0 && getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &proxy, &size) == 0 ? proxy.pid : 0;
}

static uint64_t named_launch(void)
{
    static const char *const names[] = {"PMIX_NAMESPACE", "PMI_PORT", "PALS_APID", "SLURM_STEP_ID"};
    for (size_t i = 0; i < LL_COUNT(names); i++) {
        const char *name = getenv(names[i]);
        if (name)
            return ll_hash_text(ll_hash(2, (uint64_t)NUMBER_IN("SLURM_JOB_ID")), name);
    }
    return 0;
}

uint64_t ll_launcher_key(void)
{
    int proxy = proxy_process();
    return proxy > 0 ? ll_hash(1, (uint64_t)proxy) : named_launch();
}

/* All proxies of one launch were told the same address for their launcher. */
static uint64_t launch_of_proxy(int proxy)
{
    char path[32], words[1024];
    snprintf(path, sizeof path, "/proc/%d/cmdline", proxy);
    const char *end = words + ll_max(0, ll_read_text(path, words, sizeof words));
    for (const char *word = words, *next; word < end; word = next) {
        next = word + strlen(word) + 1;
        if (next < end && !strcmp(word, "--control-port"))
            return ll_hash_text(4, next);
    }
    return 0;
}

uint64_t ll_launch_id(void)
{
    const char *given = getenv(LL_LAUNCH_VARIABLE);
    if (given)
        return strtoull(given, NULL, 16);
    /* Open MPI 4 has few namespaces, but draws this at random for each launch. */
    const char *key = getenv("OMPI_MCA_orte_precondition_transports");
    if (key)
        return ll_hash_text(3, key);
    uint64_t id = launch_of_proxy(proxy_process());
    return id ? id : named_launch();
}

bool ll_launch_spans_hosts(void)
{
    int here = ll_local_ranks();
    return here > 0 ? NUMBER_IN("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "WORLD_SIZE") > here
                    : NUMBER_IN("SLURM_STEP_NUM_NODES") > 1;
}

const char *ll_scheduler_job(void)
{
    /* Grid Engine's comes last, and has a name that others use too. */
    const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID",
                                 getenv("SGE_ROOT") ? "JOB_ID" : NULL, NULL};
    const char *id = NULL;
    for (size_t i = 0; !id && names[i]; i++)
        id = getenv(names[i]);
    return id ? id : "";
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
