/* When a job's counters are saved, and by whom: see account.h. */
#include "engine/job/ledger/account.h"

#include "base/aside.h"
#include "base/clock.h"
#include "base/sleep.h"
#include "base/store.h"
#include "engine/job/launcher.h"
#include "engine/job/ledger/part.h"
#include "engine/job/ledger/totals.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHORTEST_PERIOD (250 * LL_MS)
#define LONGEST_PERIOD (600 * LL_S)
#define PATIENCE LL_S /* with another process that is saving */
enum {
    AGE_PER_PERIOD = 8,   /* a killed job's record lacks at most this fraction of its time */
    PERIOD_PER_SAVE = 500 /* and saving takes at most this fraction, however slow the disk */
};

static bool is_gone(int pid)
{
    return kill(pid, 0) != 0 && errno == ESRCH;
}

static bool hold(struct ll_account *account, int64_t patience)
{
    for (int64_t until = ll_now() + patience;; ll_sleep_until(LL_SLEEP_AUTO, ll_now() + LL_MS)) {
        int32_t holder = account->holder;
        if ((!holder || is_gone(holder)) &&
            atomic_compare_exchange_strong(&account->holder, &holder, getpid()))
            return true;
        if (ll_now() >= until)
            return false;
    }
}

void ll_account_make_folder(const struct ll_config *config)
{
    const _Atomic int64_t *value = config->settings.value;
    if (value[LL_SET_LEDGER] && !value[LL_SET_DISABLE] &&
        config->source[LL_SET_LEDGER] > LL_FROM_SITE)
        ll_make_folders(ll_setting_text(LL_SET_LEDGER), S_IRWXU);
}

static bool lacks(const char *kept, const char *text)
{
    return text && *text && !*kept;
}

static void keep(char *kept, size_t size, const char *text)
{
    if (lacks(kept, text) && strlen(text) < size)
        memcpy(kept, text, strlen(text) + 1);
}

/* A `lull run` on this host would have named the command, and hands the part over itself. */
static bool leaves_part(const struct ll_account *account)
{
    return *account->hosts_folder && !*account->command;
}

void ll_account_open(struct ll_job *job, const char *ledger, const char *hosts_folder,
                     const char *command)
{
    struct ll_account *account = &job->account;
    const char *scheduler_job = *account->ledger || ledger ? ll_scheduler_job() : NULL;
    if (!(lacks(account->ledger, ledger) || lacks(account->scheduler_job, scheduler_job) ||
          lacks(account->hosts_folder, hosts_folder) || lacks(account->command, command)) ||
        !hold(account, PATIENCE))
        return;
    if (!account->launch) {
        uint64_t launch = ll_launch_id();
        account->launch = launch ? launch : account->id;
        account->start = (ll_clock(CLOCK_REALTIME) - (ll_now() - account->began)) / LL_S;
        gethostname(account->host, sizeof account->host - 1);
    }
    keep(account->scheduler_job, sizeof account->scheduler_job, scheduler_job);
    keep(account->ledger, sizeof account->ledger, ledger);
    keep(account->hosts_folder, sizeof account->hosts_folder, hosts_folder);
    keep(account->command, sizeof account->command, command);
    if (*account->ledger || leaves_part(account))
        account->due = account->began;
    account->holder = 0;
}

void ll_account_join(struct ll_job *job, struct ll_process *process, bool fresh)
{
    if (fresh)
        job->account.cpu_of_replaced += atomic_exchange(&process->account.cpu, 0);
    process->account.left = false;
    char ledger[PATH_MAX];
    bool wanted = process->settings.value[LL_SET_LEDGER] && !*job->account.ledger &&
                  ll_absolute_path(ll_setting_text(LL_SET_LEDGER), ledger);
    ll_account_open(job, wanted ? ledger : NULL, secure_getenv(LL_HOSTS_VARIABLE), NULL);
}

/* Returns whether the process is still there. */
static bool read_cpu(struct ll_process *process)
{
    clockid_t clock;
    int pid = process->pid;
    if (!pid || process->account.left)
        return false;
    if (clock_getcpuclockid(pid, &clock)) {
        process->account.left = true;
        return false;
    }
    process->account.cpu = ll_max(process->account.cpu, ll_clock(clock));
    return true;
}

/* Returns whether any process is. */
static bool read_all_cpu(struct ll_job *job)
{
    bool any = false;
    for (int i = 0; i < ll_job_process_count(job); i++)
        any |= read_cpu(&job->process[i]);
    return any;
}

static int save(struct ll_job *job, int64_t patience)
{
    struct ll_account *account = &job->account;
    if (!hold(account, patience))
        return 0;
    int64_t began = ll_now();
    bool ended = !read_all_cpu(job) && !job->supervisors;
    struct ll_ledger_record record;
    int status = 0;
    if (*account->ledger && ll_record_of_job(job, &record)) {
        record.ended = ended;
        status = ll_ledger_put(account->ledger, &record, &account->place);
    }
    if (leaves_part(account))
        ll_part_save(job);
    int64_t now = ll_now();
    int64_t period =
        ll_clamp((now - account->began) / AGE_PER_PERIOD, SHORTEST_PERIOD, LONGEST_PERIOD);
    account->due = now + ll_max(period, (now - began) * PERIOD_PER_SAVE);
    account->holder = 0;
    return status;
}

static void save_running(void *job)
{
    save(job, 0);
}

void ll_account_save_if_due(struct ll_job *job)
{
    int64_t due = job->account.due, now = ll_now();
    if (now >= due && atomic_compare_exchange_strong(&job->account.due, &due, now + PATIENCE))
        ll_aside(save_running, job);
}

void ll_account_finalize(struct ll_job *job, struct ll_process *process, bool is_last)
{
    process->account.cpu = ll_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (is_last && job->account.due && !job->supervisors)
        ll_aside(save_running, job);
}

int ll_account_close(struct ll_job *job)
{
    return job->account.due ? save(job, PATIENCE) : 0;
}

/* Of two that leave at once, each has marked itself first, so one of them finds nobody left. */
static void close_if_last(void *context)
{
    struct ll_job *job = context;
    for (int i = 0; i < ll_job_process_count(job); i++)
        if (read_cpu(&job->process[i]))
            return;
    ll_account_close(job);
}

void ll_account_leave(struct ll_job *job, struct ll_process *process)
{
    process->account.cpu = ll_clock(CLOCK_PROCESS_CPUTIME_ID);
    process->account.left = true;
    if (job->account.due && !job->supervisors)
        ll_aside(close_if_last, job);
}
