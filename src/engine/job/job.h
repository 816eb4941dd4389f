/* What the processes of one job share on one host: live settings, counters and the doorbell.
 *
 * It lives in a memfd, so no file is ever left behind, whatever kills the job. Others open it
 * through /proc/PID/fd, which the kernel allows to the same user only. */
#ifndef LULL_ENGINE_JOB_JOB_H
#define LULL_ENGINE_JOB_JOB_H

#include "base/program.h"
#include "engine/job/doorbell.h"
#include "engine/job/labels.h"
#include "engine/job/ledger/state.h"
#include "engine/profile_format.h"
#include "engine/settings.h"

/* Part of the memfd's name, so that a Lull with another layout never maps it. */
#define LL_JOB_NAME "lull-job-v7-"
#define LL_JOB_VARIABLE "LULL_JOB"
enum { LL_JOB_MAX_PROCESSES = 4096, LL_JOB_MAX_POOLS = 8 };

struct ll_tally {
    _Atomic int64_t waits, waited, given_back, delay, oversleeps;
};

/* What the guard's verdicts did to a process's waits. */
struct ll_guard_tally {
    _Atomic int64_t trials, harm_ppm;
    _Atomic int64_t cap;          /* on the latest wait that could sleep */
    _Atomic int64_t napped;       /* waits whose sleep was cut into naps */
    _Atomic int64_t capped, spun; /* waits whose sleep was cut short, and the time that they spun */
};

/* Where a rank last yielded, and when: see engine/spread.h. */
struct ll_seat {
    uint32_t at_us;
    uint16_t core;
    uint8_t node;
    bool taken; /* false while it sleeps */
};

struct ll_process {
    _Alignas(64) _Atomic int32_t pid; /* 0 until the rest is ready */
    _Atomic int32_t rank, world;      /* 0 and 0 outside MPI and OpenSHMEM */
    _Atomic bool finished;            /* it has left the ranks in good order */
    _Atomic uint32_t runtimes;        /* one bit for each of the job's that it has called */
    _Atomic bool unrecorded;          /* its profile could not be created */
    struct ll_settings settings;
    char program[LL_PROGRAM_SIZE];
    struct ll_process_account account;

    _Alignas(64) struct ll_tally tally;
    _Atomic int64_t passed[LL_MOST_LABELS]; /* calls left alone, for each of the job's reasons */
    _Atomic int64_t most_delay;
    _Atomic int64_t polled; /* time in polling loops that were left to spin */
    struct ll_guard_tally guard;
    _Atomic struct ll_seat seat;
    _Atomic int64_t workers, workers_until; /* threads of its pools that need a core, for now */
    struct profile_pool pools[LL_JOB_MAX_POOLS];
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the bell has its own cache lines
struct ll_job {
    _Alignas(64) struct ll_doorbell bell;

    _Alignas(64) _Atomic int32_t processes; /* entries ever claimed; may pass the limit */
    _Atomic int32_t supervisors;            /* `lull run` processes still running */
    _Atomic int32_t summarised;
    _Atomic int32_t ranks;           /* processes between Init and Finalize */
    _Atomic uint64_t rank_cores[16]; /* the union of their affinity masks */
    _Atomic uint32_t changed;        /* one bit for each setting that `lull set` gave the job */
    _Atomic int32_t sleepers;        /* threads that are asleep in a wait */
    _Atomic uint32_t moves;          /* of ranks from core to core */
    _Atomic int64_t workers_until;   /* the latest of its ranks' */
    struct ll_settings changes;
    struct ll_labels runtimes, reasons;
    struct ll_account account;

    struct ll_process process[LL_JOB_MAX_PROCESSES];
};

_Static_assert(sizeof(struct ll_job) == 6976 + 1792 * LL_JOB_MAX_PROCESSES,
               "A new layout needs a new LL_JOB_NAME");

struct ll_job_handle {
    struct ll_job *job;
    int fd;
    char address[96]; /* "PID:FD:NAME", the value of LULL_JOB that leads others here */
};

/* These return 0 or a negative errno. */
int ll_job_create(struct ll_job_handle *handle);
int ll_job_open(struct ll_job_handle *handle, const char *address);

/* Opens the job that process `pid` holds open. */
int ll_job_open_held_by(struct ll_job_handle *handle, int pid);

/* Meets the other ranks that the same launcher started on this host: the first one creates the
 * job and the rest open it. Outside a launcher, or if the meeting fails, creates a private one. */
int ll_job_meet(struct ll_job_handle *handle);

/* The number of entries of `process` that have been claimed. */
int ll_job_process_count(const struct ll_job *job);

/* The entry of process `pid`, or NULL. */
struct ll_process *ll_job_find_process(struct ll_job *job, int pid);

#endif
