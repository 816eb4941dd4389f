/* The counters of a job's hosts, put side by side. */
#ifndef LULL_CMD_RUN_WHOLE_H
#define LULL_CMD_RUN_WHOLE_H

#include "engine/job/job.h"

#include <jansson.h>

/* Starts as zeros. */
struct ll_whole_job {
    struct ll_job job; /* its labels and its own counters; the processes are below */
    struct ll_process *processes;
    int count, room;
    json_t *host_names; /* as the keys of an object */
};

/* Adds a host's job, of which the first `count` entries are there. */
void ll_whole_job_add(struct ll_whole_job *whole, const struct ll_job *job, int count);

#endif
