/* Asking MPI, libfabric and UCX what they offer. Their own tools answer, each in a process of its
 * own, so that a driver that hangs or crashes costs one fact and no more. */
#include "cmd/doctor/gather.h"

#include "base/clock.h"
#include "cmd/common/children/paths.h"
#include "cmd/common/children/process.h"
#include "cmd/common/host/files.h"

#include <limits.h>
#include <lull/lull.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define TIME_ALLOWED (2 * LL_S)
enum { MOST_OUTPUT = 1 << 20 };

static void parse_launcher(const char *output, struct ll_library_facts *facts)
{
    char version[32];
    if (strstr(output, "HYDRA") && ll_field(output, "Version", version, sizeof version))
        snprintf(facts->launcher, sizeof facts->launcher, "Hydra %s", version);
    else
        snprintf(facts->launcher, sizeof facts->launcher, "%.*s", (int)strcspn(output, "\r\n"),
                 output);
}

static void parse_mpich(const char *output, struct ll_library_facts *facts)
{
    ll_field(output, "MPICH Version", facts->mpich_version, sizeof facts->mpich_version);
    ll_field(output, "MPICH Device", facts->mpich_device, sizeof facts->mpich_device);
    ll_field(output, "MPICH configure", facts->mpich_configure, sizeof facts->mpich_configure);
}

static void parse_open_mpi(const char *output, struct ll_library_facts *facts)
{
    static const char lead[] = "Open MPI v";
    const char *version = strstr(output, lead);
    if (!version)
        return;
    version += strlen(lead);
    snprintf(facts->open_mpi_version, sizeof facts->open_mpi_version, "%.*s",
             (int)strcspn(version, " \r\n"), version);
}

/* Of a stack such as "tcp;ofi_rxm", the first name is the one that moves the bytes. */
static void collect(const char *output, const char *key, char list[LL_NAMES_SIZE])
{
    for (char name[LL_NAME_SIZE]; (output = ll_field(output, key, name, sizeof name));) {
        name[strcspn(name, ";")] = '\0';
        ll_names_add(list, name);
    }
}

static void parse_providers(const char *output, struct ll_library_facts *facts)
{
    collect(output, "provider", facts->providers);
}

static void parse_transports(const char *output, struct ll_library_facts *facts)
{
    collect(output, "Transport", facts->transports);
}

static const struct tool {
    const char *subject, *program;
    char *const command[7];
    void (*parse)(const char *output, struct ll_library_facts *facts);
} tools[] = {
    {"MPI launcher", "mpiexec", {"mpiexec", "--version"}, parse_launcher},
    {"MPICH build", "mpichversion", {"mpichversion"}, parse_mpich},
    {"Open MPI build", "ompi_info", {"ompi_info", "--version"}, parse_open_mpi},
    /* MPI needs reliable datagram endpoints. */
    {"libfabric providers",
     "fi_info",
     {"env", "-u", "FI_PROVIDER", "fi_info", "-t", "FI_EP_RDM"},
     parse_providers},
    {"UCX transports", "ucx_info", {"ucx_info", "-d"}, parse_transports},
};

struct query {
    const struct tool *tool;
    struct ll_library_facts *facts; /* each tool fills fields of its own */
    pthread_t thread;
    bool threaded;
    char failure[LL_GAP_SIZE];
};

static void *ask(void *argument)
{
    struct query *query = argument;
    const struct tool *tool = query->tool;
    char path[PATH_MAX], *output = malloc(MOST_OUTPUT);
    if (!output)
        snprintf(query->failure, sizeof query->failure, "out of memory");
    else if (ll_path_of_command(tool->program, path))
        snprintf(query->failure, sizeof query->failure, "%s is not on the path", tool->program);
    else if (ll_process_capture(tool->command, output, MOST_OUTPUT, TIME_ALLOWED))
        snprintf(query->failure, sizeof query->failure, "%s failed (%s)", tool->program,
                 lull_error());
    else
        tool->parse(output, query->facts);
    free(output);
    return NULL;
}

void ll_gather_libraries(struct ll_facts *facts)
{
    struct query queries[LL_COUNT(tools)];
    for (size_t i = 0; i < LL_COUNT(tools); i++) {
        queries[i] = (struct query){.tool = &tools[i], .facts = &facts->libraries};
        queries[i].threaded = pthread_create(&queries[i].thread, NULL, ask, &queries[i]) == 0;
    }
    for (size_t i = 0; i < LL_COUNT(tools); i++) {
        if (queries[i].threaded)
            pthread_join(queries[i].thread, NULL);
        else
            ask(&queries[i]);
        if (*queries[i].failure)
            ll_note_gap(facts, tools[i].subject, queries[i].failure);
    }
}
