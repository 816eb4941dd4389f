/* The latest progress of every worker in every process, and what it adds up to. */
#include "session/ledger.h"

#include "support/array.h"
#include "text/json.h"
#include "text/say.h"

#include <lull/wait.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

int audit_ledger_init(struct audit_ledger *self, size_t members)
{
    *self = (struct audit_ledger){calloc(members, sizeof *self->members), members};
    if (!self->members) {
        self->member_count = 0;
        return audit_no_memory();
    }
    for (size_t i = 0; i < members; i++)
        self->members[i].heard_ns = lull_now();
    return 0;
}

void audit_ledger_free(struct audit_ledger *self)
{
    for (size_t i = 0; i < self->member_count; i++)
        free(self->members[i].workers);
    free(self->members);
}

/* Threads and processes of one kind would all say the same. */
static bool is_known(const struct audit_ledger *self, const struct audit_progress *news,
                     bool of_problem)
{
    for (size_t i = 0; i < self->member_count; i++)
        for (size_t j = 0; j < self->members[i].worker_count; j++) {
            const struct audit_progress *known = &self->members[i].workers[j];
            if (!strcmp(known->device, news->device) &&
                (of_problem ? *known->problem &&
                                  ((known->state == AUDIT_FAILED && known->job == news->job) ||
                                   !strcmp(known->problem, news->problem))
                            : !strcmp(known->name, news->name)))
                return true;
        }
    return false;
}

int audit_ledger_note(struct audit_ledger *self, size_t index, size_t worker, size_t worker_count,
                      const struct audit_progress *progress)
{
    struct audit_member *member = &self->members[index];
    if (!member->workers) {
        if (!(member->workers = calloc(worker_count, sizeof *progress)))
            return audit_no_memory();
        member->worker_count = worker_count;
    }
    if (worker >= member->worker_count)
        return audit_fail(EPROTO, "process %zu sent news of a worker that it does not have", index);
    struct audit_progress *last = &member->workers[worker];
    if (*progress->name && !*last->name && !is_known(self, progress, false))
        audit_say("Using %s: %s [%s]", progress->device, progress->name, progress->method);
    if (strcmp(progress->problem, last->problem) != 0 && !is_known(self, progress, true))
        audit_say("Error on %s: %s", progress->device, progress->problem);
    *last = *progress;
    member->heard_ns = lull_now();
    return 0;
}

size_t audit_ledger_count(const struct audit_ledger *self, uint32_t job,
                          enum audit_worker_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < self->member_count; i++)
        for (size_t j = 0; j < self->members[i].worker_count; j++) {
            const struct audit_progress *worker = &self->members[i].workers[j];
            count += worker->state == state && (job == AUDIT_ANY_JOB || worker->job == job);
        }
    return count;
}

const char *audit_ledger_problem(const struct audit_ledger *self, uint32_t job)
{
    for (size_t i = 0; i < self->member_count; i++)
        for (size_t j = 0; j < self->members[i].worker_count; j++) {
            const struct audit_progress *worker = &self->members[i].workers[j];
            if (worker->job == job && *worker->problem)
                return worker->problem;
        }
    return NULL;
}

bool audit_ledger_has_ended(const struct audit_ledger *self, uint32_t job)
{
    return !audit_ledger_count(self, job, AUDIT_STARTING) &&
           !audit_ledger_count(self, job, AUDIT_SEARCHING);
}

bool audit_member_has_ended(const struct audit_member *member)
{
    bool has_ended = member->workers;
    for (size_t i = 0; has_ended && i < member->worker_count; i++)
        has_ended = member->workers[i].state >= AUDIT_FINISHED;
    return has_ended || member->is_lost;
}

bool audit_ledger_has_lost_member(const struct audit_ledger *self)
{
    for (size_t i = 0; i < self->member_count; i++)
        if (self->members[i].is_lost)
            return true;
    return false;
}

bool audit_ledger_is_broken(const struct audit_ledger *self)
{
    return audit_ledger_has_lost_member(self) ||
           audit_ledger_count(self, AUDIT_ANY_JOB, AUDIT_FAILED);
}

/* Of two marks at one position, each is true, so the fuller one counts. */
static void keep_lower(struct audit_mark *lowest, const struct audit_mark *mark)
{
    if (mark->position < lowest->position ||
        (mark->position == lowest->position && mark->partial_salts > lowest->partial_salts))
        *lowest = *mark;
}

/* Compiling and tuning happen once, and say nothing of the time that is left. */
static double working_seconds(const struct audit_progress *worker)
{
    int64_t ns = worker->latest_ns - worker->began_ns - worker->tally.setup_ns;
    return (double)MAX(ns, MAX(worker->tally.search_ns, 1)) / 1e9;
}

/* Adds a worker to the standing, and to where the furthest one has got. */
static void add_worker(struct audit_standing *standing, const struct audit_progress *worker,
                       uint64_t *end)
{
    *end = MAX(*end, worker->reached);
    if (worker->state != AUDIT_FINISHED)
        keep_lower(&standing->mark, &worker->mark);
    if (worker->state != AUDIT_FINISHED && worker->state != AUDIT_LEFT_OUT)
        standing->reached = MIN(standing->reached, worker->reached);
    standing->done += worker->candidates;
    standing->candidates_per_s += worker->candidates / working_seconds(worker);
    standing->hashes_per_s += (double)worker->tally.hashes / working_seconds(worker);
}

void audit_ledger_sum(const struct audit_ledger *self, const struct audit_job *job, double size,
                      struct audit_standing *standing)
{
    const struct audit_progress unheard = {.mark = job->start, .reached = job->start.position};
    uint64_t end = job->start.position;
    standing->mark = (struct audit_mark){.position = UINT64_MAX};
    standing->reached = UINT64_MAX;
    standing->done = (double)end;
    standing->size = size;
    standing->candidates_per_s = standing->hashes_per_s = 0;
    for (size_t i = 0; i < self->member_count; i++) {
        if (!self->members[i].worker_count)
            add_worker(standing, &unheard, &end);
        for (size_t j = 0; j < self->members[i].worker_count; j++) {
            const struct audit_progress *worker = &self->members[i].workers[j];
            if (!*worker->device || worker->job == job->index)
                add_worker(standing, *worker->device ? worker : &unheard, &end);
        }
    }
    standing->reached = MIN(standing->reached, end);
    standing->is_complete = standing->mark.position == UINT64_MAX;
    if (standing->is_complete) {
        standing->mark.position = end;
        standing->done = standing->size = (double)end;
    }
}

static json_t *worker_to_json(size_t member, const struct audit_progress *worker,
                              const struct audit_job *jobs)
{
    const struct audit_tally *tally = &worker->tally;
    return json_pack(
        "{sI ss ss so so sI sI sI sI sI sI sf sf sf sf sf}", "process", (json_int_t)member,
        "hash_format", jobs[worker->job].table->format->name, "device", worker->device, "name",
        audit_json_text(worker->name), "method", audit_json_text(worker->method), "hashes",
        (json_int_t)tally->hashes, "computed", (json_int_t)tally->computed, "unconfirmed",
        (json_int_t)worker->unconfirmed, "launches", (json_int_t)tally->launches, "gws",
        (json_int_t)tally->items, "lws", (json_int_t)tally->group, "candidates_per_s",
        worker->candidates / working_seconds(worker), "began_s", (double)worker->began_ns / 1e9,
        "ended_s", (double)worker->latest_ns / 1e9, "setup_s", (double)tally->setup_ns / 1e9,
        "search_s", (double)tally->search_ns / 1e9);
}

json_t *audit_ledger_to_json(const struct audit_ledger *self, const struct audit_job *jobs)
{
    json_t *workers = json_array();
    for (size_t i = 0; i < self->member_count; i++)
        for (size_t j = 0; j < self->members[i].worker_count; j++)
            json_array_append_new(workers, worker_to_json(i, &self->members[i].workers[j], jobs));
    return workers;
}
