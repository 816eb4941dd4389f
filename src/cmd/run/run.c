/* Running a command under Lull. */
#include "cmd/run/run.h"

#include "base/clock.h"
#include "cmd/common/children/paths.h"
#include "cmd/run/bind.h"
#include "cmd/run/child.h"
#include "cmd/run/environment.h"
#include "cmd/run/inspect.h"
#include "cmd/run/summary.h"

#include <lull/lull.h>
#include <stdlib.h>

/* `lull run` may be inside another, or be one of many that a launcher started. */
static int join_job(struct ll_job_handle *handle)
{
    const char *address = getenv(LL_JOB_VARIABLE);
    int status = address && ll_job_open(handle, address) == 0 ? 0 : ll_job_meet(handle);
    if (!status)
        handle->job->supervisors++;
    return status;
}

static void summarise(const struct ll_job *job, const char *command, int64_t wall)
{
    static char buffer[4096]; /* One write, so that no rank's output lands in the middle. */
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    char path[PATH_MAX];
    if (!ll_summary_print(stderr, job, wall)) {
        const char *why = ll_path_of_command(command, path) ? NULL : ll_why_unhookable(path);
        if (why)
            fprintf(stderr, "lull: nothing could be hooked, because %s %s\n", command, why);
        else
            fputs("lull: saw no CUDA, OpenCL, MPI or OpenSHMEM call (a static or setuid program "
                  "that the command starts cannot be hooked)\n",
                  stderr);
    }
    fflush(stderr);
}

int ll_run(const struct ll_settings *settings, char *const command[])
{
    struct ll_job_handle handle;
    bool joined = join_job(&handle) == 0, quiet = settings->value[LL_SET_QUIET];
    if (!joined && !quiet)
        fprintf(stderr, "lull: there will be no summary: %s\n", lull_error());
    if (ll_environment_prepare(settings, joined ? handle.address : NULL))
        fprintf(stderr, "lull: running the command without Lull: %s\n", lull_error());

    if (settings->value[LL_SET_BIND] && ll_bind_near_gpu_under(""))
        fprintf(stderr, "lull: running the command unbound: %s\n", lull_error());

    int64_t start = ll_now();
    int wait_status = 0;
    int status = ll_child_run(command, &wait_status);
    bool last = joined && --handle.job->supervisors == 0;
    if (status)
        return status;
    if (last && !quiet && !atomic_exchange(&handle.job->summarised, 1))
        summarise(handle.job, command[0], ll_now() - start);
    ll_child_end_alike(wait_status);
}
