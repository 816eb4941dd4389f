/* What a job keeps in its shared memory for the ledger, and for a summary of several hosts. */
#ifndef LULL_ENGINE_JOB_LEDGER_STATE_H
#define LULL_ENGINE_JOB_LEDGER_STATE_H

#include "base/program.h"
#include "engine/job/ledger/file.h"
#include "engine/settings.h"

enum { LL_HOSTS_FOLDER_SIZE = LL_LONGEST_TEXT + 64 };

struct ll_process_account {
    _Atomic int64_t cpu;          /* when it was last read */
    _Atomic int64_t slept_beyond; /* asleep, yet not given back: sleepers outnumbered the cores */
    _Atomic bool left;
};

struct ll_account {
    _Atomic int64_t due; /* when it is next saved; 0 if there is nowhere to save it */
    uint64_t id;
    int64_t began;
    _Atomic int64_t cpu_of_replaced; /* processes whose entries were given to others */
    _Atomic int64_t cpu_of_commands; /* all that `lull run` waited for, hooked or not */

    _Atomic int32_t holder; /* the process that may change the rest */
    uint64_t launch;
    int64_t start; /* in seconds since 1970 */
    char host[LL_RECORD_TEXT], scheduler_job[LL_RECORD_TEXT], command[LL_PROGRAM_SIZE];
    char ledger[LL_LONGEST_TEXT], hosts_folder[LL_HOSTS_FOLDER_SIZE];
    struct ll_ledger_place place;
};

#endif
