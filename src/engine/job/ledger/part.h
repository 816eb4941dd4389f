/* A host's part of a job: a copy of its counters, in a folder where `lull run` on another host
 * finds it. Parts last only until the summary is printed. */
#ifndef LULL_ENGINE_JOB_LEDGER_PART_H
#define LULL_ENGINE_JOB_LEDGER_PART_H

#include "engine/job/job.h"

/* Names the folder, for hosts that have no `lull run` of their own. */
#define LL_HOSTS_VARIABLE "LULL_HOSTS_FOLDER"
/* The file is the start of a struct ll_job, so its name ends with that layout's. */
#define LL_PART_SUFFIX "." LL_JOB_NAME "part"

/* Whether it is a folder of this user's: anyone may have taken the name. */
bool ll_is_own_folder(const char *path);

/* Fails where the folder is not shared. */
int ll_part_save(const struct ll_job *job);

#endif
