/* Starting the benchmark's ranks when no launcher has: by fork, or through mpiexec and oshrun. */
#include "cmd/bench/atomics/atomics.h"

#include "base/clock.h"
#include "base/error.h"
#include "cmd/common/children/paths.h"
#include "cmd/common/children/process.h"
#include "cmd/common/children/spawn.h"
#include "lib/remote/launch/meeting.h"
#include "lib/remote/shmem/api.h"

#include <libgen.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 1 << 20 };

/* What forked ranks share. */
struct board {
    pthread_barrier_t barrier;
    atomic_bool written; /* by rank 0 at the end, or by the first rank to fail */
    char output[MOST_OUTPUT];
    unsigned char cards[ATOMICS_MOST_RANKS][LL_MOST_GATHERED];
};

struct seat {
    struct board *board;
    int rank, ranks;
};

static int gather(void *context, const void *mine, void *all, size_t bytes)
{
    const struct seat *seat = context;
    memcpy(seat->board->cards[seat->rank], mine, bytes);
    pthread_barrier_wait(&seat->board->barrier);
    for (int rank = 0; rank < seat->ranks; rank++)
        memcpy((char *)all + rank * bytes, seat->board->cards[rank], bytes);
    pthread_barrier_wait(&seat->board->barrier);
    return 0;
}

/* Returns false if `text` holds no document. A library may have printed before it. */
static bool take_findings(const char *text, struct atomics_findings *findings)
{
    const char *start = strchr(text, '{');
    json_t *document = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    json_array_extend(findings->results, json_object_get(document, "results"));
    json_array_extend(findings->skipped, json_object_get(document, "skipped"));
    json_array_extend(findings->errors, json_object_get(document, "errors"));
    json_decref(document);
    return document != NULL;
}

static _Noreturn void be_rank(const struct atomics_plan *plan, struct seat *seat)
{
    struct lull_remote_options ranks = {.size = sizeof ranks,
                                        .gather = gather,
                                        .gather_context = seat,
                                        .rank = seat->rank,
                                        .ranks = seat->ranks};
    struct atomics_findings found = {json_array(), json_array(), json_array()};
    if (!atomics_measure(plan, &ranks, &found) || atomic_exchange(&seat->board->written, true))
        _exit(0);
    json_dumpb(json_pack("{so so so}", "results", found.results, "skipped", found.skipped, "errors",
                         found.errors),
               seat->board->output, MOST_OUTPUT - 1, 0);
    _exit(json_array_size(found.errors) > 0);
}

/* When one rank dies the others are ended, since they would wait for it. */
static int reap(pid_t *pids, int count, int status)
{
    for (int left = count; left > 0;) {
        for (int rank = 0; status && rank < count; rank++)
            if (pids[rank])
                kill(pids[rank], SIGTERM);
        int how, rank = 0;
        pid_t pid = TEMP_FAILURE_RETRY(wait(&how));
        if (pid < 0)
            break;
        while (rank < count && pids[rank] != pid)
            rank++;
        if (rank == count)
            continue;
        pids[rank] = 0;
        left--;
        if (how && !status)
            status = WIFSIGNALED(how)
                         ? ll_fail(ECHILD, "rank %d was killed by signal %d", rank, WTERMSIG(how))
                         : ll_fail(ECHILD, "rank %d exited with status %d", rank, WEXITSTATUS(how));
    }
    return status;
}

static int fork_ranks(const struct atomics_plan *plan, struct atomics_findings *findings)
{
    struct board *board =
        mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (board == MAP_FAILED)
        return ll_fail(errno, "cannot share memory: %s", strerror(errno));
    pthread_barrierattr_t shared;
    pthread_barrierattr_init(&shared);
    pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_barrier_init(&board->barrier, &shared, plan->ranks);
    pid_t pids[ATOMICS_MOST_RANKS];
    int count = 0;
    for (; count < plan->ranks && (pids[count] = ll_fork(SIGTERM)) >= 0; count++)
        if (pids[count] == 0)
            be_rank(plan, &(struct seat){board, count, plan->ranks});
    int status = count < plan->ranks ? ll_fail(errno, "cannot fork: %s", strerror(errno)) : 0;
    status = reap(pids, count, status);
    if (take_findings(board->output, findings))
        status = 0;
    munmap(board, sizeof *board);
    return status;
}

/* The job is this program on this host: it stays on loopback, and may run as root or on few
 * cores. A user's own settings stand. */
static void set_launcher_defaults(void)
{
    static const char *const defaults[][2] = {{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                                              {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                                              {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                                              {"OMPI_MCA_oob_tcp_if_include", "lo"},
                                              {"OMPI_MCA_btl", "self,vader"},
                                              {"UCX_TLS", "self,sm"},
                                              {"FI_SOCKETS_IFACE", "lo"},
                                              {"FI_TCP_IFACE", "lo"}};
    for (size_t i = 0; i < LL_COUNT(defaults); i++)
        setenv(defaults[i][0], defaults[i][1], false);
}

/* Sandia's oshrun only starts some mpiexec, and leaves it to the program to know its library.
 * Gives the assignment that loads the one which is installed with `launcher`, if there is one. Open
 * MPI's oshrun is a link to another name. */
static bool find_sandia_beside(const char *launcher, char *assignment, size_t room)
{
    char found[PATH_MAX], real[PATH_MAX], library[PATH_MAX + 32];
    if (ll_path_of_command(launcher, found) || !realpath(found, real) ||
        strcmp(strrchr(real, '/'), "/oshrun") != 0)
        return false;
    const char *prefix = dirname(dirname(real)), *others = getenv("LD_PRELOAD");
    for (const char *const *folder = (const char *[]){"lib", "lib64", NULL}; *folder; folder++) {
        snprintf(library, sizeof library, "%s/%s/" LL_SANDIA_LIBRARY, prefix, *folder);
        if (!access(library, R_OK))
            return (size_t)snprintf(assignment, room, "LD_PRELOAD=%s %s", others ? others : "",
                                    library) < room;
    }
    return false;
}

static int run_launcher(const struct atomics_plan *plan, char **args, const char *launcher,
                        struct atomics_findings *findings)
{
    static char output[MOST_OUTPUT];
    char self[PATH_MAX], ranks[16], preload[2 * PATH_MAX];
    int status = ll_path_of_self(self);
    if (status)
        return status;
    snprintf(ranks, sizeof ranks, "%d", plan->ranks);
    char *command[ATOMICS_MOST_ARGS + 12] = {(char *)launcher, "-n", ranks}, **next = command + 3;
    if (plan->api == API_SHMEM && find_sandia_beside(launcher, preload, sizeof preload)) {
        *next++ = "env";
        *next++ = preload;
    }
    char *own[] = {self,     "bench", "atomics",
                   "--json", "--api", (char *)atomics_api_names[plan->api]};
    next = mempcpy(next, own, sizeof own);
    for (int i = 0; args[i] && i < ATOMICS_MOST_ARGS; i++)
        *next++ = args[i];
    set_launcher_defaults();
    int64_t patience = plan->deadline == LL_FOREVER ? 60 * LL_S + 100 * plan->rounds * plan->time
                                                    : plan->deadline + LL_S - ll_now();
    status = ll_process_capture(command, output, sizeof output, patience);
    if (take_findings(output, findings))
        return 0;
    return status ? status : ll_fail(EPROTO, "%s gave no results", launcher);
}

static bool is_installed(const char *program)
{
    return ll_path_of_command(program, (char[PATH_MAX]){0}) == 0;
}

static void try_launcher(const struct atomics_plan *plan, char **args, const char *launcher,
                         struct atomics_findings *findings)
{
    int status = ll_path_of_command(launcher, (char[PATH_MAX]){0});
    if (!status)
        status =
            ll_now() < plan->deadline ? run_launcher(plan, args, launcher, findings) : -ETIMEDOUT;
    bool late = status == -ETIMEDOUT && plan->deadline != LL_FOREVER;
    if (status)
        atomics_note(late || status == -ENOENT ? findings->skipped : findings->errors, plan->api,
                     launcher, late ? ATOMICS_OUT_OF_TIME : lull_error());
}

static void launch_api(const struct atomics_plan *plan, char **args, const char *launcher,
                       struct atomics_findings *findings)
{
    if (plan->api < API_SHMEM) {
        if (fork_ranks(plan, findings))
            atomics_note(findings->errors, plan->api, plan->provider, lull_error());
    } else if (launcher || plan->api == API_SHMEM) {
        try_launcher(plan, args, launcher ? launcher : "oshrun", findings);
    } else if (is_installed("mpiexec.mpich") && is_installed("mpiexec.openmpi")) {
        try_launcher(plan, args, "mpiexec.mpich", findings);
        try_launcher(plan, args, "mpiexec.openmpi", findings);
    } else {
        try_launcher(plan, args, "mpiexec", findings);
    }
}

void atomics_launch(const struct atomics_plan *plan, char **args, const char *launcher,
                    struct atomics_findings *findings)
{
    /* libfabric is last: it has the most cases, and can stop between any two when time is up. */
    static const enum atomics_api order[] = {API_LOCAL, API_TCP, API_SHMEM, API_MPI, API_FABRIC};
    for (size_t i = 0; i < LL_COUNT(order); i++) {
        struct atomics_plan part = *plan;
        part.api = order[i];
        if (plan->api == API_ALL || plan->api == part.api)
            launch_api(&part, args, launcher, findings);
    }
}
