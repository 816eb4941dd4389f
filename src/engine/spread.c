/* Evening out ranks that outnumber their cores: see spread.h. */
#include "engine/spread.h"

#include "base/clock.h"
#include "base/host.h"
#include "engine/job/self.h"
#include "engine/policy/policy.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LOOK_PERIOD (1 * LL_MS)
/* A survey reads every seat. With this much between a core's surveys for each, they take a few
 * thousandths of its time. */
#define SURVEY_PERIOD_PER_SEAT (20 * LL_US)
/* A rank that is yielding has noted its seat within this. */
#define FRESH (5 * LL_MS)
/* Between moves: long enough for the others to see one, and for moves in vain to cost nothing. */
#define SHORTEST_REST (2 * LL_MS)
#define LONGEST_REST (1 * LL_S)

/* A seat may have been noted just after `own` was, and the times wrap. */
static bool is_fresh(struct ll_seat seat, struct ll_seat own)
{
    return (uint32_t)(own.at_us - seat.at_us + FRESH / LL_US) < 2 * FRESH / LL_US;
}

/* A rank with a stale seat is computing there, or is blocked. So it counts against its core as a
 * target, but not as a reason to leave. One that has slept since has no seat, and may be on the
 * target. A core without a fresh seat may be another program's. Inlined, its tables would be in the
 * frame of every yield. */
__attribute__((noinline)) int ll_spread_choose(const struct ll_job *job, struct ll_seat own,
                                               const cpu_set_t *allowed, bool apart)
{
    uint8_t seated[CPU_SETSIZE] = {0};
    cpu_set_t open;
    CPU_ZERO(&open);
    int company = 0, unseated = job->ranks;
    for (int i = 0, count = ll_job_process_count(job); i < count; i++) {
        struct ll_seat seat = job->process[i].seat;
        unseated -= seat.taken;
        if (!seat.taken || seat.node != own.node || seat.core >= CPU_SETSIZE)
            continue;
        seated[seat.core] += seated[seat.core] < UINT8_MAX;
        if (is_fresh(seat, own) && seat.core == own.core)
            company++;
        else if (is_fresh(seat, own))
            CPU_SET(seat.core, &open);
    }
    int best = -1;
    int fewest = (int)ll_min(company - (apart ? company / 2 : 1) - ll_max(unseated, 0), UINT8_MAX);
    for (int core = 0; fewest > 1 && core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, &open) && CPU_ISSET(core, allowed) && seated[core] < fewest) {
            best = core;
            fewest = seated[core];
        }
    }
    return best;
}

void ll_spread_moved(struct ll_spread *spread, int64_t now)
{
    bool undone = now < spread->next_move + 4 * spread->rest;
    spread->rest = undone ? ll_min(2 * spread->rest, LONGEST_REST) : SHORTEST_REST;
    spread->next_move = now + spread->rest;
}

static bool has_mask(const cpu_set_t *mask)
{
    cpu_set_t now;
    return sched_getaffinity(0, sizeof now, &now) == 0 && CPU_EQUAL(&now, mask);
}

/* The thread may wait long for its new core, and a mask that someone sets meanwhile must stay. */
static void hop(int core, const cpu_set_t *allowed)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    if (has_mask(allowed) && sched_setaffinity(0, sizeof one, &one) == 0 && has_mask(&one))
        sched_setaffinity(0, sizeof *allowed, allowed);
}

/* A launcher treats its ranks alike, so one other rank tells. */
bool ll_spread_spans_sessions(const struct ll_job *job)
{
    for (int i = 0, count = ll_job_process_count(job); i < count; i++) {
        const struct ll_process *other = &job->process[i];
        pid_t session =
            other->world && other->pid && other->pid != getpid() ? getsid(other->pid) : -1;
        if (session >= 0)
            return session != getsid(0);
    }
    return false;
}

static void even_out(struct ll_spread *spread, struct ll_job *job, struct ll_seat own, int64_t now)
{
    cpu_set_t allowed;
    uint32_t moves = job->moves;
    if (now < spread->next_move || sched_getaffinity(0, sizeof allowed, &allowed))
        return;
    if (!spread->judged)
        spread->apart = ll_spread_spans_sessions(job) && ll_host_autogroups("");
    spread->judged = true;
    int core = ll_spread_choose(job, own, &allowed, spread->apart);
    if (core < 0)
        return;
    /* Of ranks that chose from the same picture one moves, and the next picture shows that. */
    ll_self()->seat = (struct ll_seat){own.at_us, (uint16_t)core, own.node, true};
    if (atomic_compare_exchange_strong(&job->moves, &moves, moves + 1)) {
        hop(core, &allowed);
        ll_spread_moved(spread, now);
    } else {
        ll_self()->seat = own;
    }
}

static void look(struct ll_spread *spread, struct ll_job *job, int sharers, int64_t now)
{
    spread->next_look = now + LOOK_PERIOD;
    /* Only the node takes a system call, and it is known while the core stays the same. */
    struct ll_seat own = ll_self()->seat;
    unsigned core = own.core, node = own.node;
    if ((!spread->seated || sched_getcpu() != own.core) && syscall(SYS_getcpu, &core, &node, NULL))
        return;
    own = (struct ll_seat){(uint32_t)(now / LL_US), (uint16_t)core, (uint8_t)node, true};
    ll_self()->seat = own;
    spread->seated = true;
    if (now < spread->next_survey)
        return;
    spread->next_survey = now + SURVEY_PERIOD_PER_SEAT * ll_job_process_count(job) * sharers;
    even_out(spread, job, own, now);
}

void ll_spread_yielded(struct ll_spread *spread, int sharers, int64_t from, int64_t to)
{
    if (to - from > LL_COSTLY_YIELD) {
        /* Something that does not yield has the core too, so the ranks' count tells nothing. */
        spread->next_look = to + FRESH;
    } else if (to >= spread->next_look && ll_self_job()) {
        int saved = errno;
        look(spread, ll_self_job(), sharers, to);
        errno = saved;
    }
}

void ll_spread_leave(struct ll_spread *spread)
{
    if (spread->seated)
        ll_self()->seat = (struct ll_seat){0};
    spread->seated = false;
}
