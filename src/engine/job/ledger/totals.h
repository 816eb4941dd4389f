/* A job's counters on this host, added up as a record. */
#ifndef LULL_ENGINE_JOB_LEDGER_TOTALS_H
#define LULL_ENGINE_JOB_LEDGER_TOTALS_H

#include "engine/job/job.h"

/* Returns false if there is nothing to record. */
bool ll_record_of_job(const struct ll_job *job, struct ll_ledger_record *record);

#endif
