/* This process's own entry in its job. It joins on first use, and again after a fork. */
#include "engine/job/self.h"

#include "base/aside.h"
#include "base/clock.h"
#include "engine/config.h"
#include "engine/job/ledger/account.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct ll_self ll_self_state;

static pthread_mutex_t joining = PTHREAD_MUTEX_INITIALIZER;
static struct ll_process *parent_entry;
static struct ll_process private_entry;
static bool looked_for_job;
static int times_entered;

static void forget_in_child(void)
{
    pthread_mutex_init(&joining, NULL);
    if (ll_self_state.process)
        parent_entry = ll_self_state.process;
    ll_self_state.process = NULL;
}

static struct ll_job *find_job(void)
{
    struct ll_job_handle handle;
    const char *address = secure_getenv(LL_JOB_VARIABLE);
    if (!(address && ll_job_open(&handle, address) == 0) && ll_job_meet(&handle) != 0)
        return NULL;
    struct stat file;
    ll_self_state.fd = handle.fd;
    ll_self_state.inode = fstat(handle.fd, &file) ? 0 : file.st_ino;
    return handle.job;
}

/* When the table is full, an ended process's entry is reused and its counters run on. */
static struct ll_process *claim_entry(struct ll_job *job)
{
    /* A program that both links Lull and runs under it has two copies of this code. */
    struct ll_process *own = ll_job_find_process(job, getpid());
    if (own)
        return own;
    int count = ll_job_process_count(job);
    int index = count < LL_JOB_MAX_PROCESSES ? atomic_fetch_add(&job->processes, 1) : count;
    if (index < LL_JOB_MAX_PROCESSES)
        return &job->process[index];
    for (int i = 0; i < LL_JOB_MAX_PROCESSES; i++) {
        int32_t pid = job->process[i].pid;
        if (pid && kill(pid, 0) != 0 && errno == ESRCH &&
            atomic_compare_exchange_strong(&job->process[i].pid, &pid, 0))
            return &job->process[i];
    }
    return &private_entry;
}

/* After an exec, and in a second copy of this code, the entry is not `fresh`. The texts are not in
 * it, and its live settings may have been changed on purpose, so only another program's own rules
 * change them. */
static void load_settings(struct ll_process *process, const struct ll_job *job, bool fresh)
{
    struct ll_config config;
    ll_config_load(&config, ll_program_self(), NULL);
    bool same = !fresh && !strcmp(process->program, config.program.name);
    memcpy(process->program, config.program.name, sizeof process->program);
    for (int id = 0; id < LL_SETTING_COUNT; id++) {
        bool filed = config.source[id] == LL_FROM_SITE || config.source[id] == LL_FROM_USER;
        if (fresh || !ll_setting_table[id].live || (filed && !same))
            process->settings.value[id] =
                (job && job->changed >> id & 1 ? &job->changes : &config.settings)->value[id];
    }
    ll_settings_obey_disable(&process->settings);
    if (job && !*job->account.ledger)
        ll_account_make_folder(&config);
}

static void inherit(struct ll_process *process)
{
    for (int id = 0; id < LL_SETTING_COUNT; id++)
        process->settings.value[id] = parent_entry->settings.value[id];
    memmove(process->program, parent_entry->program, sizeof process->program);
}

static void leave(void)
{
    struct ll_process *process = ll_self_state.process;
    if (process && ll_self_state.job && process->pid == getpid())
        ll_account_leave(ll_self_state.job, process);
}

static struct ll_process *join(void)
{
    if (!looked_for_job) {
        looked_for_job = true;
        pthread_atfork(NULL, NULL, forget_in_child);
        atexit(leave); /* A destructor would cost processes that never join. */
        ll_self_state.job = find_job();
    }
    struct ll_job *job = ll_self_state.job;
    struct ll_process *process = job ? claim_entry(job) : &private_entry;
    bool fresh = process->pid != getpid();
    if (fresh && parent_entry)
        inherit(process);
    else
        load_settings(process, job, fresh);
    if (job)
        ll_account_join(job, process, fresh);
    if (fresh) {
        process->guard.cap = LL_FOREVER;
        process->pid = getpid();
    }
    return process;
}

static void join_once(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&joining);
    if (!ll_self_state.process)
        ll_self_state.process = join();
    pthread_mutex_unlock(&joining);
}

struct ll_process *ll_self_join(void)
{
    ll_aside(join_once, NULL);
    return ll_self_state.process;
}

void ll_self_uses(const char *runtime)
{
    struct ll_job *job = ll_self_job();
    int number = job ? ll_labels_number(&job->runtimes, runtime) : -1;
    if (number >= 0 && !(atomic_fetch_or(&ll_self()->runtimes, 1U << number) >> number & 1))
        ll_account_tick(job, ll_now());
}

/* `number` counts from 1, and saves looking the reason up again. */
void ll_self_passed(const char *reason, _Atomic int *number)
{
    struct ll_job *job = ll_self_job();
    if (job && !*number)
        *number = ll_labels_number(&job->reasons, reason) + 1;
    if (*number)
        ll_count(&ll_self()->passed[*number - 1], 1);
}

void ll_self_enter_ranks(int rank, int world)
{
    struct ll_job *job = ll_self_job();
    cpu_set_t cores;
    ll_self()->rank = rank;
    ll_self()->world = world;
    if (!job || times_entered++)
        return;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        for (size_t core = 0; core < 64 * LL_COUNT(job->rank_cores); core++)
            if (CPU_ISSET(core, &cores))
                atomic_fetch_or(&job->rank_cores[core / 64], UINT64_C(1) << core % 64);
    atomic_fetch_add(&job->ranks, 1);
}

void ll_self_leave_ranks(void)
{
    struct ll_job *job = ll_self_job();
    if (!job || !times_entered || --times_entered)
        return;
    ll_self()->seat = (struct ll_seat){0};
    ll_self()->finished = true;
    ll_account_finalize(job, ll_self(), atomic_fetch_sub(&job->ranks, 1) == 1);
}

bool ll_self_world_is_here(void)
{
    static _Atomic bool here; /* Others' entries outlast them, so a yes holds for good. */
    const struct ll_job *job = ll_self_job();
    int ranks = 0;
    for (int i = 0; job && !here && i < ll_job_process_count(job); i++)
        ranks += job->process[i].world > 0;
    if (ranks && ranks >= ll_self()->world)
        here = true;
    return here;
}
