/* A host's part of a job. */
#include "engine/job/ledger/part.h"

#include "base/store.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool ll_is_own_folder(const char *path)
{
    struct stat folder;
    return lstat(path, &folder) == 0 && S_ISDIR(folder.st_mode) && folder.st_uid == geteuid();
}

int ll_part_save(const struct ll_job *job)
{
    const struct ll_account *account = &job->account;
    if (!ll_is_own_folder(account->hosts_folder))
        return -ENOENT;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%016" PRIx64 LL_PART_SUFFIX, account->hosts_folder,
             account->id);
    size_t size =
        offsetof(struct ll_job, process) + (size_t)ll_job_process_count(job) * sizeof *job->process;
    return ll_file_may_reach(size) ? ll_store_write(path, job, size) : -EFBIG;
}
