/* The rank that each site, and each process, waited for in the end. */
#ifndef LULL_CMD_REPORT_CAUSES_H
#define LULL_CMD_REPORT_CAUSES_H

#include "cmd/report/run_data.h"

/* For each site number in a launch's moments, its position among the run's sites, from 1; or 0. */
struct ll_launch_sites {
    size_t *items;
    size_t count;
};

/* Fills in the late ranks of the launch's sites, and its processes' `awaited` and `caused`. */
void ll_causes_find(struct ll_run_data *run, const struct ll_launch *launch,
                    const struct ll_launch_sites *places);

#endif
