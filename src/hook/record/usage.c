/* What the operating system knows of this process, put into its profile. */
#include "hook/record/usage.h"

#include "base/aside.h"
#include "base/clock.h"
#include "base/host.h"
#include "engine/settings.h"
#include "hook/record/writer.h"

#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static int64_t started, first_user, first_system;
static struct ll_throttling first_throttling;
static atomic_flag updating = ATOMIC_FLAG_INIT;

/* Not a pointer, which the loader would rewrite in every process. An empty one ends a list. */
typedef char pattern[24];

static bool matches(const char *text, const pattern patterns[], int flags)
{
    for (; **patterns; patterns++)
        if (!fnmatch(*patterns, text, flags))
            return true;
    return false;
}

static void note_variables(void)
{
    static const pattern wanted[] = {"MPIR_CVAR_*",
                                     "MPICH_*",
                                     "I_MPI_*",
                                     "MV2_*",
                                     "OMPI_MCA_btl*",
                                     "OMPI_MCA_pml*",
                                     "OMPI_MCA_mtl*",
                                     "OMPI_MCA_osc*",
                                     "OMPI_MCA_coll*",
                                     "OMPI_MCA_mpi_*",
                                     "OMPI_MCA_spml*",
                                     "OMPI_MCA_scoll*",
                                     "OMPI_MCA_atomic*",
                                     "SHMEM_*",
                                     "FI_*",
                                     "UCX_*",
                                     "NCCL_*",
                                     "OMP_*",
                                     "*_NUM_THREADS",
                                     "CUDA_VISIBLE_DEVICES",
                                     "CUDA_LAUNCH_BLOCKING",
                                     "CUDA_MODULE_LOADING",
                                     "LD_LIBRARY_PATH",
                                     "LULL_WAIT",
                                     "LULL_BUDGET",
                                     "LULL_MAX_*",
                                     "LULL_FIXED_SLEEP",
                                     ""};
    static const pattern unwanted[] = {"*KEY*",  "*TOKEN*", "*SECRET*",   "*PASS*", "*AUTH*",
                                       "*CRED*", "*PWD*",   "*HOSTNAME*", ""};
    for (char **entry = environ; entry && *entry; entry++) {
        char name[128];
        size_t length = strcspn(*entry, "=");
        snprintf(name, sizeof name, "$%.*s", (int)length, *entry);
        if ((*entry)[length] && matches(name + 1, wanted, 0) &&
            !matches(name + 1, unwanted, FNM_CASEFOLD))
            ll_profile_fact(name, *entry + length + 1);
    }
}

static void note_command(void)
{
    char text[2000];
    ssize_t size = ll_read_text("/proc/self/cmdline", text, sizeof text);
    /* A process that has set its own title has one string, which may have the arguments in it. */
    ssize_t second = (ssize_t)strlen(text) + 1;
    if ((second < size && text[second]) || access(text, F_OK) == 0)
        ll_profile_fact("program", text);
    for (ssize_t i = 0; i + 1 < size; i++)
        if (!text[i])
            text[i] = ' ';
    ll_profile_fact("command", text);
}

static int64_t nanoseconds(struct timeval time)
{
    return time.tv_sec * LL_S + time.tv_usec * LL_US;
}

void ll_usage_start(struct profile_header *header)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    first_user = nanoseconds(usage.ru_utime);
    first_system = nanoseconds(usage.ru_stime);
    started = ll_now();
    header->start_realtime = ll_clock(CLOCK_REALTIME);
    header->quota_ppm = (int64_t)(ll_host_quota("") * LL_PPM);
    first_throttling = ll_host_throttling("");
    atomic_flag_clear(&updating); /* A forked child may have inherited it set. */

    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    ll_profile_fact("host", host);
    note_command();
    note_variables();
}

int64_t ll_usage_age(void)
{
    return ll_now() - started;
}

void ll_usage_update(struct profile_header *header)
{
    if (atomic_flag_test_and_set(&updating))
        return; /* Another thread is writing the same figures. */
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    header->wall = ll_usage_age();
    header->user = nanoseconds(usage.ru_utime) - first_user;
    header->system = nanoseconds(usage.ru_stime) - first_system;
    header->voluntary_switches = usage.ru_nvcsw;
    header->involuntary_switches = usage.ru_nivcsw;
    header->cores = ll_host_cores();
    sched_getaffinity(0, sizeof header->affinity, (cpu_set_t *)header->affinity);
    if (header->quota_ppm) {
        struct ll_throttling now = ll_host_throttling("");
        header->throttled_periods = now.periods - first_throttling.periods;
        header->throttled = now.ns - first_throttling.ns;
    }
    atomic_flag_clear(&updating);
}

struct ll_thread_usage ll_usage_of_thread(void)
{
    struct ll_thread_usage usage = {0};
    char text[1024], *rest;
    if (ll_read_text("/proc/thread-self/schedstat", text, sizeof text) > 0 &&
        (rest = strchr(text, ' ')))
        usage.runnable = strtoll(rest, NULL, 10);
    if (ll_read_text("/proc/thread-self/sched", text, sizeof text) > 0 &&
        (rest = strstr(text, "nr_migrations")) && (rest = strchr(rest, ':')))
        usage.migrations = strtoll(rest + 1, NULL, 10);
    return usage;
}

/* The resolved file name carries the version, as in libfabric.so.1.20.0. */
static int note_library(struct dl_phdr_info *info, size_t size, void *unused)
{
    static const pattern wanted[] = {"*/libmpi.so*",    "*/libmpich.so*",  "*/libmpi_abi.so*",
                                     "*/libfabric.so*", "*/libucp.so*",    "*/libuct_*",
                                     "*/mca_btl_*",     "*/mca_pml_*",     "*/mca_mtl_*",
                                     "*/libcuda.so*",   "*/libOpenCL.so*", "*/libnvidia-opencl*",
                                     "*/libpocl.so*",   "*/liboshmem.so*", ""};
    (void)size, (void)unused;
    char path[PATH_MAX];
    if (matches(info->dlpi_name, wanted, 0) && realpath(info->dlpi_name, path))
        ll_profile_fact("library", path);
    return 0;
}

static void note_libraries(void *unused)
{
    dl_iterate_phdr(note_library, unused);
}

void ll_usage_note_libraries(void)
{
    ll_aside(note_libraries, NULL);
}
