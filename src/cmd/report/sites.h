/* A run's waits, added up for each launch, call and line. */
#ifndef LULL_CMD_REPORT_SITES_H
#define LULL_CMD_REPORT_SITES_H

#include "cmd/report/run_data.h"

/* From a chunk of a profile. These return false if it makes no sense. */
bool ll_sites_read(struct ll_process_data *process, const char *data, size_t size);
bool ll_moments_read(struct ll_process_data *process, const void *data, size_t size);

/* Once the whole profile is read: its moments then name their sites by source, from 1. */
void ll_sites_finish(struct ll_process_data *process);

/* Fills in the run's `sites` and `launches`. */
void ll_sites_total(struct ll_run_data *run);

#endif
