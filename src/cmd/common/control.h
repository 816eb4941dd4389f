/* Changing the settings of a program that is running. */
#ifndef LULL_CMD_COMMON_CONTROL_H
#define LULL_CMD_COMMON_CONTROL_H

#include "engine/job/job.h"

/* A process that waits through Lull stands for itself alone. Any other process of a job, such as
 * `lull run` or the launcher, stands for the whole job on this host. */
struct ll_target {
    struct ll_job *job;
    struct ll_process *process; /* NULL for the whole job */
    int fd;                     /* the job's */
};

/* Returns 0 or a negative errno. */
int ll_target_open(struct ll_target *target, int pid);

/* Returns how many running processes took the new value. */
int ll_target_set(const struct ll_target *target, enum ll_setting_id id, int64_t value);

#endif
