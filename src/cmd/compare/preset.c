/* The settings worth trying for each MPI. */
#include "cmd/compare/preset.h"

#include "base/clock.h"
#include "base/error.h"
#include "cmd/common/children/paths.h"
#include "cmd/common/children/process.h"
#include "cmd/compare/variants.h"

#include <lull/lull.h>
#include <stdlib.h>
#include <string.h>

#define TIME_TO_ANSWER (20 * LL_S)
#define WORD_ENDS " \t\n;&|()'\""

enum {
    HYDRA = 1 << 0,
    CH3 = 1 << 1,
    CH4 = 1 << 2,
    OFI = 1 << 3,
    UCX = 1 << 4,
    OPEN_MPI = 1 << 5,
    OPEN_RTE = 1 << 6, /* the launcher up to Open MPI 4 */
    PRRTE = 1 << 7     /* and from 5 */
};

static const struct {
    unsigned needs;
    struct setting setting;
} rows[] = {
    {HYDRA, {"HYDRA_BINDING", "core"}},
    /* The network path between ranks on one host. */
    {HYDRA, {"MPIR_CVAR_NOLOCAL", "1"}},
    {CH3, {"MPIR_CVAR_POLLS_BEFORE_YIELD", "1"}},
    /* The generic collectives. */
    {CH4, {"MPIR_CVAR_DEVICE_COLLECTIVES", "none"}},
    {OFI, {"FI_PROVIDER", "tcp"}},
    {OFI, {"FI_PROVIDER", "sockets"}},
    /* Eager sends of larger messages. */
    {UCX, {"UCX_RNDV_THRESH", "1M"}},
    {OFI | UCX, {"MPIR_CVAR_CH4_NETMOD", "ofi"}},
    {OFI | UCX, {"MPIR_CVAR_CH4_NETMOD", "ucx"}},
    {OPEN_MPI, {"OMPI_MCA_mpi_yield_when_idle", "0"}},
    {OPEN_MPI, {"OMPI_MCA_mpi_yield_when_idle", "1"}},
    /* Its own transports, without UCX or libfabric's tag matching. */
    {OPEN_MPI, {"OMPI_MCA_pml", "ob1"}},
    {OPEN_MPI, {"OMPI_MCA_coll", "^tuned"}},
    {OPEN_RTE, {"OMPI_MCA_hwloc_base_binding_policy", "none"}},
    {OPEN_RTE, {"OMPI_MCA_hwloc_base_binding_policy", "core:overload-allowed"}},
    /* Copying through shared memory. */
    {OPEN_RTE, {"OMPI_MCA_btl_vader_single_copy_mechanism", "none"}},
    {OPEN_RTE, {"OMPI_MCA_btl_vader_eager_limit", "32768"}},
    {PRRTE, {"PRTE_MCA_hwloc_default_binding_policy", "none"}},
};

static void find_launcher(const char *command, char word[PATH_MAX])
{
    while (*(command += strspn(command, WORD_ENDS))) {
        size_t length = strcspn(command, WORD_ENDS);
        snprintf(word, PATH_MAX, "%.*s", (int)length, command);
        const char *slash = strrchr(word, '/'), *name = slash ? slash + 1 : word;
        if (!strncmp(name, "mpiexec", strlen("mpiexec")) ||
            !strncmp(name, "mpirun", strlen("mpirun")))
            return;
        command += length;
    }
    snprintf(word, PATH_MAX, "mpiexec");
}

/* The device is fixed when MPICH is built; mpichversion, beside the launcher, names it. */
static unsigned mpich_device(const char *launcher)
{
    char path[PATH_MAX], real[PATH_MAX], tool[PATH_MAX + sizeof "/mpichversion"], text[4096];
    if (ll_path_of_command(launcher, path) || !realpath(path, real))
        return 0;
    snprintf(tool, sizeof tool, "%.*s/mpichversion", (int)(strrchr(real, '/') - real), real);
    if (ll_process_capture((char *[]){tool, NULL}, text, sizeof text, TIME_TO_ANSWER))
        return 0;
    char *line = strstr(text, "Device:");
    if (!line)
        return 0;
    line[strcspn(line, "\n")] = '\0';
    if (!strstr(line, "ch4"))
        return strstr(line, "ch3") ? CH3 : 0;
    return CH4 | (strstr(line, "ofi") ? OFI : 0) | (strstr(line, "ucx") ? UCX : 0);
}

static unsigned traits_of(const char *launcher, const char *version)
{
    if (strstr(version, "HYDRA"))
        return HYDRA | mpich_device(launcher);
    if (strstr(version, "(OpenRTE)"))
        return OPEN_MPI | OPEN_RTE;
    const char *name = strstr(version, "(Open MPI)");
    if (!name)
        return 0;
    return OPEN_MPI | (strtol(name + strlen("(Open MPI)"), NULL, 10) < 5 ? OPEN_RTE : PRRTE);
}

int preset_add_mpi(struct comparison *comparison)
{
    char launcher[PATH_MAX], version[4096];
    find_launcher(comparison->variants[0].command, launcher);
    int status = ll_process_capture((char *[]){launcher, "--version", NULL}, version,
                                    sizeof version, TIME_TO_ANSWER);
    if (status)
        return ll_fail(-status, "cannot tell which MPI is in use: %s", lull_error());
    unsigned traits = traits_of(launcher, version);
    if (!traits)
        return ll_fail(ENOTSUP, "%.200s is neither MPICH's nor Open MPI's; use --vary", launcher);
    for (size_t i = 0; !status && i < LL_COUNT(rows); i++)
        if ((traits & rows[i].needs) == rows[i].needs)
            status = variants_add_setting(comparison, rows[i].setting);
    return status;
}
