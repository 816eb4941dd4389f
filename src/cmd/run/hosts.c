/* One summary for a job on several hosts, through a folder that they share.
 *
 * Every host leaves its part in the launch's folder. One with a `lull run` also keeps a mark there
 * while that runs. The `lull run` that finds no mark left takes the folder, by renaming it, and
 * prints. So nobody waits for a job that ends well. */
#include "cmd/run/hosts.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/sleep.h"
#include "base/store.h"
#include "engine/job/launcher.h"
#include "engine/job/ledger/account.h"
#include "engine/job/ledger/part.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK_SUFFIX ".running"
/* Once a rank has failed, the launcher is about to kill the others' `lull run`. */
#define PATIENCE_AFTER_FAILURE LL_S
#define LOOK_PERIOD (20 * LL_MS)

/* By the host's name, so that it replaces one that a killed `lull run` left in the same launch. */
static void path_of_mark(const struct ll_account *account, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%016" PRIx64 MARK_SUFFIX, account->hosts_folder,
             ll_hash_text(0, account->host));
}

void ll_hosts_enter(struct ll_job *job, const char *shared)
{
    char path[PATH_MAX];
    if (*job->account.hosts_folder || (ll_local_ranks() > 0 && !ll_launch_spans_hosts()))
        return;
    snprintf(path, sizeof path, "%s/.hosts-%u-%016" PRIx64, shared, geteuid(), job->account.launch);
    if ((mkdir(path, S_IRWXU) && errno != EEXIST) || !ll_is_own_folder(path))
        return;
    ll_account_open(job, NULL, path, NULL);
    path_of_mark(&job->account, path);
    if (*job->account.hosts_folder)
        ll_store_write(path, "", 0);
}

static bool has_suffix(const char *name, const char *suffix)
{
    const char *dot = strchr(name, '.');
    return dot && !strcmp(dot, suffix);
}

static bool any_is_running(const char *folder)
{
    DIR *list = opendir(folder);
    bool found = false;
    for (struct dirent *entry; list && !found && (entry = readdir(list));)
        found = has_suffix(entry->d_name, MARK_SUFFIX);
    if (list)
        closedir(list);
    return found;
}

static void add_part(struct ll_whole_job *whole, const char *path, const struct ll_job *own)
{
    static struct ll_job part;
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    size_t size = fread(&part, 1, sizeof part, file), head = offsetof(struct ll_job, process);
    fclose(file);
    if (size >= head && part.account.id != own->account.id)
        ll_whole_job_add(whole, &part, (int)((size - head) / sizeof *part.process));
}

/* Adds the other hosts' parts, and removes the folder. */
static void take_parts(struct ll_whole_job *whole, const char *folder, const struct ll_job *own)
{
    DIR *list = opendir(folder);
    for (struct dirent *entry; list && (entry = readdir(list));) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (has_suffix(entry->d_name, LL_PART_SUFFIX))
            add_part(whole, path, own);
        unlink(path);
    }
    if (list)
        closedir(list);
    rmdir(folder);
}

bool ll_hosts_leave(const struct ll_job *job, bool failed, struct ll_whole_job *whole)
{
    const char *folder = job->account.hosts_folder;
    ll_whole_job_add(whole, job, ll_job_process_count(job));
    if (!*folder)
        return true;
    char path[PATH_MAX];
    path_of_mark(&job->account, path);
    bool has_peers = ll_launch_spans_hosts(), handed_over = has_peers && ll_part_save(job) == 0;
    unlink(path);
    for (int64_t until = ll_now() + PATIENCE_AFTER_FAILURE; has_peers && any_is_running(folder);) {
        if (!failed)
            return !handed_over;
        if (ll_now() >= until)
            break;
        ll_sleep_until(LL_SLEEP_AUTO, ll_now() + LOOK_PERIOD);
    }
    snprintf(path, sizeof path, "%s-%016" PRIx64, folder, job->account.id);
    if (rename(folder, path))
        return !handed_over;
    take_parts(whole, path, job);
    return true;
}
