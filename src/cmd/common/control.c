/* Changing the settings of a program that is running. */
#include "cmd/common/control.h"

#include "base/error.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A process that has made no hooked call yet has only the address of its job. */
static int open_by_environment(struct ll_job_handle *handle, int pid)
{
    char path[64], *entry = NULL;
    size_t size = 0;
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    FILE *file = fopen(path, "re");
    int status = -ENOENT;
    while (file && status == -ENOENT && getdelim(&entry, &size, '\0', file) > 0)
        if (!strncmp(entry, LL_JOB_VARIABLE "=", sizeof LL_JOB_VARIABLE))
            status = ll_job_open(handle, entry + sizeof LL_JOB_VARIABLE);
    free(entry);
    if (file)
        fclose(file);
    return status == -ENOENT ? ll_fail(ENOENT, "process %d is not running under Lull", pid)
                             : status;
}

int ll_target_open(struct ll_target *target, int pid)
{
    struct ll_job_handle handle;
    int status = ll_job_open_held_by(&handle, pid);
    if (status == -ENOENT)
        status = open_by_environment(&handle, pid);
    if (status)
        return status;
    *target = (struct ll_target){handle.job, ll_job_find_process(handle.job, pid), handle.fd};
    return 0;
}

int ll_target_set(const struct ll_target *target, enum ll_setting_id id, int64_t value)
{
    struct ll_job *job = target->job;
    if (!target->process) {
        job->changes.value[id] = value;
        job->changed |= 1U << id;
    }
    int changed = 0;
    for (int i = 0; i < ll_job_process_count(job); i++) {
        struct ll_process *process = &job->process[i];
        int pid = process->pid;
        if (pid > 0 && (!target->process || process == target->process) && kill(pid, 0) == 0) {
            process->settings.value[id] = value;
            changed++;
        }
    }
    ll_doorbell_wake(&job->bell, LL_EVERYONE);
    return changed;
}
