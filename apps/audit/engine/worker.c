/* A thread that claims candidates and tries them on every salt. */
#include "engine/worker.h"

#include "engine/self_test.h"

#include <lull/wait.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* A lease takes this share of the time run so far, which is about how far apart workers finish. */
#define LEASE_SHARE 0.004
#define SHORTEST_LEASE_NS 5e6
#define LONGEST_LEASE_NS 1e9

/* A lease takes this many times as long as tuning did in the last, as it does with mixed costs. */
#define LEASES_PER_SETUP 10.0

enum { MANY_SALTS = 16, MOST_JOINED = 512 };

struct run {
    struct audit_worker *worker;
    const struct audit_job *job;
    struct audit_progress *progress;
    struct audit_runner runner;
    struct audit_search search;
    struct audit_range ranges[MOST_JOINED]; /* of the search */
    int failure;                            /* of confirming a hit */
    bool *left_out;                         /* by salt */
    uint32_t left_out_count;
    uint64_t step, grain; /* the least among the salts of the last lease */
    uint64_t last_end;
    double ns_per_candidate;
    int64_t setup_ns[2]; /* in the last two leases */
};

static void tell(struct run *self)
{
    self->progress->tally = self->runner.tally;
    self->worker->tell_progress(self->worker->listener, self->worker);
}

/* A worker that waits for words must not keep the turn from one that has to take them first. */
static void before_reading(const struct run *self)
{
    if (self->job->shares_pipe)
        audit_turn_give(self->worker->turns, self->job->index);
}

static void after_reading(const struct run *self)
{
    if (self->job->shares_pipe)
        audit_turn_take(self->worker->turns, self->job->index);
}

static void confirm(void *context, uint64_t index)
{
    struct run *self = context;
    struct audit_range where = audit_search_locate(&self->search, index, 1);
    const struct audit_block *block = where.block;
    uint16_t units[AUDIT_MAX_LENGTH];
    struct audit_hash hash;
    audit_block_candidate(block, where.first, units);
    audit_hash_with_salt(self->search.targets, &hash);
    if (self->failure ||
        (self->failure = self->job->table->format->compute(&hash, units, block->length)))
        return;
    struct audit_hit hit = {self->job->index, .hash = audit_table_find(self->job->table, &hash)};
    self->progress->unconfirmed += hit.hash == AUDIT_NO_HASH;
    if (!audit_goal_drop(self->job->goal, hit.hash))
        return;
    hit.size = (uint32_t)audit_codec_decode(self->job->codec, units, block->length, hit.password);
    self->worker->tell_hit(self->worker->listener, &hit);
}

static bool must_stop(const struct run *self)
{
    return *self->job->stop || !audit_goal_hashes(self->job->goal);
}

static bool joins(const struct run *self)
{
    return self->runner.joinable;
}

/* Of work at one speed: the rest of the piece, or of the space if pieces are joined. */
static double hashes_ahead(const struct run *self, const struct audit_piece *piece,
                           uint64_t position)
{
    double end = (double)MAX(piece->position + piece->count, self->runner.joinable);
    return MAX(end - (double)position, 0) * audit_goal_salts(self->job->goal) /
           (double)self->worker->peers;
}

/* A pipe has no known size, and its words must not wait for later ones. */
static void note_joinable(struct run *self)
{
    if (self->runner.device && self->job->table->format->joins)
        self->runner.joinable =
            (uint64_t)MIN(audit_shelf_size(self->worker->shelf), (double)AUDIT_MAX_POSITION);
}

static void note_pace(struct run *self)
{
    if (self->step && self->step <= self->runner.pace.step)
        return;
    self->step = self->runner.pace.step;
    self->grain = self->runner.pace.grain;
}

/* Other salts may cost less, so the search goes on; the mark stays, so a restore tries again. */
static int leave_out(struct run *self, uint32_t salt, int status)
{
    if (status != -ENOMEM && status != -EDOM)
        return status;
    self->failure = 0;
    self->left_out[salt] = true;
    struct audit_hit hit = {self->job->index, self->job->table->salts[salt].first,
                            .is_left_out = true};
    self->worker->tell_hit(self->worker->listener, &hit);
    if (!self->left_out_count++)
        snprintf(self->progress->problem, sizeof self->progress->problem, "%s", audit_error());
    tell(self);
    return self->left_out_count >= audit_goal_salts(self->job->goal) ? status : 0;
}

static void set_mark(struct run *self, struct audit_mark mark)
{
    self->progress->reached = mark.position;
    if (!self->left_out_count)
        self->progress->mark = mark;
}

static int search_salt(struct run *self, const struct audit_piece *piece, uint32_t salt,
                       struct audit_lease range)
{
    struct audit_search *search = &self->search;
    double weight = 1.0 / MAX(audit_goal_salts(self->job->goal), 1);
    search->block = &piece->block;
    search->joined = joins(self) ? self->ranges : NULL;
    search->first = search->joined ? 0 : self->ranges->first;
    search->count = range.end - range.first;
    while (search->count && (search->targets = audit_goal_targets(self->job->goal, salt))) {
        audit_turn_offer(self->worker->turns, self->job->index);
        if (*self->job->stop)
            return -ECANCELED;
        uint64_t before = search->count;
        int status =
            audit_runner_step(&self->runner, search, hashes_ahead(self, piece, range.end - before));
        if (status || (status = self->failure))
            return leave_out(self, salt, status);
        if (!search->count)
            note_pace(self);
        self->progress->candidates += (double)(before - search->count) * weight;
        self->progress->latest_ns = lull_now() - self->job->epoch_ns;
        if (self->runner.device || self->runner.pace.step_ns > SHORTEST_LEASE_NS)
            tell(self);
    }
    return 0;
}

static int search_range(struct run *self, const struct audit_piece *piece, struct audit_lease range)
{
    const struct audit_mark *start = &self->job->start;
    uint32_t salt = range.first < start->partial_end ? start->partial_salts : 0;
    for (; salt < self->job->table->salt_count; salt++) {
        set_mark(self, (struct audit_mark){range.first, range.end, salt});
        int status = self->left_out[salt] ? 0 : search_salt(self, piece, salt, range);
        if (status)
            return status;
    }
    set_mark(self, (struct audit_mark){.position = range.end});
    return 0;
}

/* Sets out the ranges of one search from the start of a lease, and returns where they end. A piece
 * that cannot be had ends them; the next search meets the cause again. */
static uint64_t gather(struct run *self, const struct audit_piece *piece, struct audit_lease lease)
{
    size_t count = 0, most = joins(self) ? MOST_JOINED : 1;
    do {
        uint64_t end = MIN(lease.end, piece->position + piece->count);
        self->ranges[count++] = (struct audit_range){
            &piece->block, piece->first + (lease.first - piece->position), end - lease.first};
        lease.first = end;
    } while (lease.first < lease.end && count < most &&
             audit_shelf_get_also(self->worker->shelf, lease.first, &piece) > 0);
    return lease.first;
}

/* Returns 1, or 0 if the space ended. */
static int search_lease(struct run *self, struct audit_lease lease)
{
    uint64_t partial_end = self->job->start.partial_end;
    while (lease.first < lease.end) {
        const struct audit_piece *piece;
        before_reading(self);
        int status = audit_shelf_get(self->worker->shelf, self->worker->index, lease.first, &piece);
        after_reading(self);
        if (status <= 0)
            return status;
        struct audit_lease range = lease;
        if (range.first < partial_end)
            range.end = MIN(range.end, partial_end);
        note_joinable(self);
        range.end = gather(self, piece, range);
        if ((status = search_range(self, piece, range)))
            return status;
        lease.first = range.end;
    }
    return 1;
}

/* Near the end, a worker takes half of what it would come to do anyway. */
static double fair_share(const struct run *self)
{
    double size = audit_shelf_size(self->worker->shelf);
    if (self->worker->peers == 1 || size <= (double)self->last_end)
        return (double)AUDIT_MAX_POSITION;
    double claimed = (double)(self->last_end - self->job->start.position);
    double share =
        claimed > 0 ? self->progress->candidates / claimed : 1.0 / (double)self->worker->peers;
    return (size - (double)self->last_end) * MIN(share, 1) / 2;
}

static uint64_t lease_size(const struct run *self)
{
    double goal_ns = (double)(self->progress->latest_ns - self->progress->began_ns) * LEASE_SHARE;
    goal_ns = MIN(MAX(goal_ns, SHORTEST_LEASE_NS), LONGEST_LEASE_NS);
    goal_ns = MAX(goal_ns, (double)MIN(self->setup_ns[0], self->setup_ns[1]) * LEASES_PER_SETUP);
    double steps =
        self->ns_per_candidate ? goal_ns / self->ns_per_candidate / (double)self->step : 1;
    uint64_t count = (uint64_t)MIN(MAX(steps, 1), 0x1p60 / (double)self->step) * self->step;
    double least = (double)MAX(self->step / 8, self->grain);
    count = (uint64_t)MIN((double)count, MAX(fair_share(self), least));
    /* Among other processes a lease may begin mid-grain, and must not spill into one more launch.
     */
    if (audit_team_size(self->job->team) > 1 && self->runner.device && count > 64 * self->grain)
        count -= self->grain - 1;
    return count;
}

/* With many salts the first lease is long, and all its launches would stay at the first size. */
static int prepare_first(struct run *self, const struct audit_piece *piece,
                         const struct audit_targets *targets)
{
    self->runner.stop = self->job->stop;
    note_joinable(self);
    if (self->job->table->format->slow || audit_goal_salts(self->job->goal) < MANY_SALTS)
        return audit_runner_prepare(&self->runner, &piece->block, targets, 0);
    return audit_runner_settle(&self->runner, &piece->block, targets,
                               hashes_ahead(self, piece, piece->position));
}

/* The first lease is sized by the first salt that the runner can take. */
static int find_first_pace(struct run *self)
{
    const struct audit_piece *piece;
    before_reading(self);
    int status = audit_shelf_peek(self->worker->shelf, self->worker->index, &piece);
    after_reading(self);
    for (uint32_t salt = 0; status > 0 && salt < self->job->table->salt_count; salt++) {
        const struct audit_targets *targets = audit_goal_targets(self->job->goal, salt);
        if (!targets)
            continue;
        if (!(status = prepare_first(self, piece, targets))) {
            note_pace(self);
            return 1;
        }
        status = leave_out(self, salt, status) ? status : 1;
    }
    return MIN(status, 0);
}

static int claim_and_search(struct run *self)
{
    struct audit_lease lease;
    before_reading(self);
    int status = audit_shelf_claim(self->worker->shelf, self->worker->index, lease_size(self),
                                   joins(self) ? 0 : self->grain, &lease);
    after_reading(self);
    if (status <= 0)
        return status;
    struct audit_tally before = self->runner.tally;
    uint64_t step = self->step;
    self->step = 0;
    self->last_end = lease.end;
    status = search_lease(self, lease);
    self->step = self->step ? self->step : step;
    self->ns_per_candidate = (double)(self->runner.tally.search_ns - before.search_ns) /
                             (double)(lease.end - lease.first);
    self->setup_ns[0] = self->setup_ns[1];
    self->setup_ns[1] = self->runner.tally.setup_ns - before.setup_ns;
    tell(self);
    return status;
}

static int search_all(struct run *self)
{
    const struct audit_job *job = self->job;
    struct audit_progress *progress = self->progress;
    if (must_stop(self))
        return -ECANCELED;
    int status = audit_runner_open(&self->runner, job->table->format, progress->device,
                                   job->table->salt_count, job->fixed);
    if (status || (status = audit_self_test(job->table->format, &self->runner)) ||
        (status = find_first_pace(self)) <= 0)
        return status;
    snprintf(progress->name, sizeof progress->name, "%s", self->runner.name);
    snprintf(progress->method, sizeof progress->method, "%s", self->runner.method);
    progress->state = AUDIT_SEARCHING;
    progress->began_ns = progress->latest_ns = lull_now() - job->epoch_ns;
    self->runner.tally.setup_ns = 0;
    tell(self);
    while (status > 0)
        status = must_stop(self) ? -ECANCELED : claim_and_search(self);
    return status;
}

void audit_worker_run(struct audit_worker *worker)
{
    struct audit_progress *progress = &worker->progress;
    struct run self = {worker, worker->job, progress, .last_end = worker->job->start.position};
    self.search =
        (struct audit_search){.report = confirm, .context = &self, .stop = self.job->stop};
    self.left_out = calloc(worker->job->table->salt_count, sizeof *self.left_out);
    audit_turn_take(worker->turns, self.job->index);
    int status = self.left_out ? search_all(&self) : audit_no_memory();
    if (status == -ECANCELED) {
        progress->state = audit_goal_hashes(self.job->goal) ? AUDIT_STOPPED : AUDIT_SATISFIED;
    } else if (status) {
        progress->state = AUDIT_FAILED;
        snprintf(progress->problem, sizeof progress->problem, "%s", audit_error());
    } else {
        progress->state = self.left_out_count ? AUDIT_LEFT_OUT : AUDIT_FINISHED;
    }
    tell(&self);
    audit_runner_close(&self.runner);
    audit_turn_give(worker->turns, self.job->index);
    free(self.left_out);
}
