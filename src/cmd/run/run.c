/* Running a command under Lull. */
#include "cmd/run/run.h"

#include "base/clock.h"
#include "cmd/common/children/paths.h"
#include "cmd/common/names.h"
#include "cmd/run/bind.h"
#include "cmd/run/child.h"
#include "cmd/run/environment.h"
#include "cmd/run/hosts.h"
#include "cmd/run/inspect.h"
#include "cmd/run/pools.h"
#include "cmd/run/stuck.h"
#include "cmd/run/summary.h"
#include "engine/job/ledger/account.h"

#include <lull/lull.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

struct supervisor {
    struct ll_job_handle handle;
    struct ll_job *job; /* NULL if there is none */
    bool inside_another;
    bool quiet;
};

/* `lull run` may be inside another, or be one of many that a launcher started. */
static int join_job(struct supervisor *self, const struct ll_config *config)
{
    const char *address = getenv(LL_JOB_VARIABLE);
    self->inside_another = address && ll_job_open(&self->handle, address) == 0;
    int status = self->inside_another ? 0 : ll_job_meet(&self->handle);
    if (status)
        return status;
    self->job = self->handle.job;
    self->job->supervisors++;
    const _Atomic int64_t *value = config->settings.value;
    const char *ledger =
        value[LL_SET_LEDGER] && !value[LL_SET_DISABLE] ? ll_setting_text(LL_SET_LEDGER) : NULL;
    ll_account_open(self->job, ledger, NULL, config->program.name);
    if (ledger)
        ll_hosts_enter(self->job, ledger);
    if (value[LL_SET_OUT])
        ll_hosts_enter(self->job, ll_setting_text(LL_SET_OUT));
    return 0;
}

static void say_why_nothing_was_seen(const char *command)
{
    char path[PATH_MAX];
    const char *why = ll_path_of_command(command, path) ? NULL : ll_why_unhookable(path);
    if (why)
        fprintf(stderr, "lull: nothing could be hooked, because %s %s\n", command, why);
    else
        fputs("lull: saw no CUDA, OpenCL, MPI or OpenSHMEM call, and no thread pool (a static or "
              "setuid program that the command starts cannot be hooked)\n",
              stderr);
}

static void name_disabled(const struct ll_whole_job *whole)
{
    for (int i = 0; i < whole->count; i++) {
        char name[LL_PROGRAM_SIZE] = "";
        if (!whole->processes[i].settings.value[LL_SET_DISABLE])
            continue;
        memcpy(name, whole->processes[i].program, sizeof name - 1);
        ll_make_printable(name);
        fprintf(stderr,
                "lull: left %s alone, because disable is on for it; --disable=off overrules that\n",
                name);
        return;
    }
}

static void summarise(const struct ll_whole_job *whole, const char *command, int64_t wall)
{
    bool waited = ll_summary_print(stderr, whole, wall);
    if (!ll_summary_print_pools(stderr, whole) && !waited)
        say_why_nothing_was_seen(command);
    name_disabled(whole);
    if (json_object_size(whole->host_names) > 1)
        fprintf(stderr, "lull: this adds up %zu hosts\n", json_object_size(whole->host_names));
}

static int64_t cpu_of_children(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * LL_S +
           (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * LL_US;
}

/* `command` is NULL if it never started. */
static void leave_job(const struct supervisor *self, const char *command, bool failed, int64_t wall)
{
    static struct ll_whole_job whole;
    static char buffer[4096]; /* One write, so that no rank's output lands in the middle. */
    struct ll_job *job = self->job;
    if (!self->inside_another)
        job->account.cpu_of_commands += cpu_of_children();
    if (--job->supervisors)
        return;
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    if (command && ll_account_close(job) && !self->quiet)
        fprintf(stderr, "lull: the ledger has no record of this job: %s\n", lull_error());
    if (!atomic_exchange(&job->summarised, 1) && ll_hosts_leave(job, failed, &whole) && command &&
        !self->quiet) {
        summarise(&whole, command, wall);
        ll_stuck_print(stderr, &self->handle);
    }
    fflush(stderr);
}

int ll_run(const struct ll_config *config, char *const command[])
{
    struct supervisor self = {.quiet = config->settings.value[LL_SET_QUIET]};
    if (join_job(&self, config) && !self.quiet)
        fprintf(stderr, "lull: there will be no summary: %s\n", lull_error());
    if (ll_environment_prepare(config, self.job ? &self.handle : NULL))
        fprintf(stderr, "lull: running the command without Lull: %s\n", lull_error());

    if (config->settings.value[LL_SET_BIND] && !config->settings.value[LL_SET_DISABLE] &&
        ll_bind_near_gpu_under(""))
        fprintf(stderr, "lull: running the command unbound: %s\n", lull_error());

    int64_t start = ll_now();
    int wait_status = 0;
    struct ll_kept started = {0};
    ll_keep(&started, ll_child_run(command, &wait_status));
    if (self.job)
        leave_job(&self, started.status ? NULL : command[0], started.status || wait_status,
                  ll_now() - start);
    if (started.status)
        return ll_kept_status(&started);
    ll_child_end_alike(wait_status);
}
