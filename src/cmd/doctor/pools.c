/* Finding the libraries with thread pools: those installed here, and those that run just now. */
#include "cmd/doctor/gather.h"

#include "base/clock.h"
#include "cmd/common/children/process.h"
#include "cmd/common/host/files.h"
#include "cmd/common/pools.h"

#include <fnmatch.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TIME_ALLOWED (1 * LL_S)
/* Several time slices, so that a thread which shares its core has run. */
#define WATCHED_FOR (100 * LL_MS)
enum { MOST_WATCHED = 256 };

/* Wheels add a hash to the name. Those out of reach come first, as they matter most. */
static const struct {
    const char *pattern, *runtime;
    bool reached;
} known[] = {
    {"*onnxruntime[._]*so*", "ONNX Runtime", false},
    {"libgomp*.so*", "OpenMP", true},
    {"libomp[.-]*so*", "OpenMP", true},
    {"libiomp5*.so*", "OpenMP", true},
    {"lib*openblas*.so*", "OpenBLAS", true},
    {"libnccl.so*", "NCCL", true},
};

static size_t kind_of(const char *path)
{
    size_t kind = 0;
    while (kind < LL_COUNT(known) && fnmatch(known[kind].pattern, basename(path), 0))
        kind++;
    return kind;
}

static struct ll_pool_library library_at(const char *path, size_t kind)
{
    struct ll_pool_library library = {.runtime = known[kind].runtime};
    library.remedy = known[kind].reached ? NULL : ll_pool_remedy(library.runtime);
    snprintf(library.path, sizeof library.path, "%.*s", (int)sizeof library.path - 1, path);
    return library;
}

static void add_installed(struct ll_pool_facts *pools, const char *link)
{
    char path[PATH_MAX];
    size_t kind = kind_of(link);
    if (kind == LL_COUNT(known) || strstr(basename(link), "_providers_") || !realpath(link, path))
        return;
    struct ll_pool_library library = library_at(path, kind);
    for (int i = 0; i < pools->installed_count; i++)
        if (!strcmp(pools->installed[i].path, library.path))
            return;
    if (pools->installed_count < LL_MOST_POOL_ROWS)
        pools->installed[pools->installed_count++] = library;
}

/* Looks in each of the `folders`, which it cuts up, at what `below` matches. */
static void search(struct ll_pool_facts *pools, char *folders, const char *separators,
                   const char *below)
{
    for (char *folder; (folder = strsep(&folders, separators));) {
        char pattern[PATH_MAX];
        glob_t found;
        snprintf(pattern, sizeof pattern, "%s/%s", folder, below);
        if (*folder != '/' || glob(pattern, GLOB_BRACE, NULL, &found))
            continue;
        for (size_t i = 0; i < found.gl_pathc; i++)
            add_installed(pools, found.gl_pathv[i]);
        globfree(&found);
    }
}

static void find_installed(struct ll_pool_facts *pools)
{
    char folders[8192];
    char *python[] = {"python3", "-c", "import sys; print(*sys.path, sep='\\n')", NULL};
    if (!ll_process_capture(python, folders, sizeof folders, TIME_ALLOWED))
        search(pools, folders, "\n", "{*.libs,torch/lib,onnxruntime/capi,nvidia/nccl/lib}/*.so*");
    const char *paths = getenv("LD_LIBRARY_PATH"), *conda = getenv("CONDA_PREFIX");
    snprintf(folders, sizeof folders, "%s:%s/lib:/usr/local/lib:/usr/lib64:/usr/lib/*-linux-gnu",
             paths ? paths : "", conda ? conda : "/usr");
    search(pools, folders, ":", "lib*{omp,openblas,nccl,onnxruntime}*.so*");
}

/* A thread that is ready to run. */
struct watched {
    int pid, tid;
    char sleeps[24];
};

static bool read_if_running(struct watched *thread)
{
    char status[8192], state[8];
    ll_file_text(status, sizeof status, "/proc/%d/task/%d/status", thread->pid, thread->tid);
    return ll_field(status, "State", state, sizeof state) && *state == 'R' &&
           ll_field(status, "voluntary_ctxt_switches", thread->sleeps, sizeof thread->sleeps);
}

/* A process's first thread is never a pool's. */
static int list_running(struct watched threads[MOST_WATCHED])
{
    int64_t deadline = ll_now() + TIME_ALLOWED;
    int count = 0;
    glob_t tasks;
    if (glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &tasks))
        return 0;
    for (size_t i = 0; i < tasks.gl_pathc && count < MOST_WATCHED && ll_now() < deadline; i++) {
        struct watched *thread = &threads[count];
        thread->pid = (int)strtol(tasks.gl_pathv[i] + strlen("/proc/"), NULL, 10);
        thread->tid = (int)strtol(basename(tasks.gl_pathv[i]), NULL, 10);
        count += thread->tid != thread->pid && read_if_running(thread);
    }
    globfree(&tasks);
    return count;
}

/* False if the process has no pool, or only those that a Lull in it paces already. */
static bool find_loaded(struct ll_busy_pool *busy)
{
    char path[64], *line = NULL;
    size_t room = 0, best = LL_COUNT(known);
    bool under_lull = false;
    snprintf(path, sizeof path, "/proc/%d/maps", busy->pid);
    FILE *maps = fopen(path, "re");
    while (maps && getline(&line, &room, maps) > 0) {
        char *file = strchr(line, '/');
        line[strcspn(line, "\n")] = '\0';
        under_lull |= file && !strcmp(basename(file), "liblull-hook.so");
        if (file && kind_of(file) < best)
            busy->library = library_at(file, best = kind_of(file));
    }
    free(line);
    if (maps)
        fclose(maps);
    return best < LL_COUNT(known) && !(under_lull && !busy->library.remedy);
}

static void add_busy(struct ll_pool_facts *pools, int pid)
{
    for (int i = 0; i < pools->busy_count; i++) {
        if (pools->busy[i].pid == pid) {
            pools->busy[i].threads++;
            return;
        }
    }
    struct ll_busy_pool busy = {.pid = pid, .threads = 1};
    ll_file_text(busy.program, sizeof busy.program, "/proc/%d/comm", pid);
    if (pools->busy_count < LL_MOST_POOL_ROWS && find_loaded(&busy))
        pools->busy[pools->busy_count++] = busy;
}

static void find_busy(struct ll_pool_facts *pools)
{
    struct watched threads[MOST_WATCHED];
    int count = list_running(threads);
    if (count)
        ll_sleep_until(LL_SLEEP_AUTO, ll_now() + WATCHED_FOR);
    for (int i = 0; i < count; i++) {
        struct watched again = threads[i];
        if (read_if_running(&again) && !strcmp(again.sleeps, threads[i].sleeps))
            add_busy(pools, again.pid);
    }
}

void ll_gather_pools(struct ll_pool_facts *pools)
{
    find_busy(pools);
    find_installed(pools);
}
