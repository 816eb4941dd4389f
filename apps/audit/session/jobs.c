/* The jobs of a search. */
#include "session/jobs.h"

#include "engine/self_test.h"
#include "text/say.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool can_be_read_twice(const char *path)
{
    struct stat file;
    return (strcmp(path, "-") ? stat(path, &file) : fstat(STDIN_FILENO, &file)) ||
           S_ISREG(file.st_mode) || S_ISDIR(file.st_mode); /* opening it reports the errors */
}

static size_t reader_of(const struct audit_table *table)
{
    return (size_t)audit_format_index(table->format);
}

static int open_job(struct audit_jobs *self, const struct audit_jobs_setup *setup,
                    const struct audit_table *table, bool is_alone)
{
    uint32_t index = self->count;
    struct audit_job *job = &self->all[index];
    struct audit_plan *plan = &self->plans[index];
    *job = setup->common;
    job->index = index;
    job->table = table;
    job->codec = &self->codecs[index];
    job->stop = &self->stops[index];
    job->shares_pipe = self->tee;
    *plan = *setup->plan;
    plan->cancel = job->stop;
    plan->may_cut = !is_alone;
    plan->words_fd = self->tee ? audit_tee_output(self->tee, reader_of(table)) : 0;
    int status = audit_codec_init(&self->codecs[index], table->format, setup->encoding,
                                  setup->target_encoding);
    if (status || (status = audit_space_open(plan, job->codec, &job->space)))
        return status;
    self->count++;
    status = audit_goal_create(table, &self->goals[index]);
    job->goal = self->goals[index];
    return status ? status : audit_self_test_plain(table->format);
}

static void refuse(struct audit_jobs *self, const struct audit_table *table)
{
    struct audit_refusal *refusal = &self->refusals[self->refusal_count++];
    refusal->table = table;
    snprintf(refusal->cause, sizeof refusal->cause, "%s", audit_error());
    if (self->tee)
        audit_tee_drop(self->tee, reader_of(table));
}

static void announce(const struct audit_jobs *self)
{
    for (uint32_t i = 0; i < self->count; i++) {
        const struct audit_table *table = self->all[i].table;
        audit_say("Loaded %u password hash%s with %u salt%s (%s)", table->hash_count,
                  audit_plural(table->hash_count, "es"), table->salt_count,
                  audit_plural(table->salt_count, "s"), table->format->name);
    }
    for (size_t i = 0; i < self->refusal_count; i++)
        audit_say("Warning: the %s hashes stay untested: %s", self->refusals[i].table->format->name,
                  self->refusals[i].cause);
}

int audit_jobs_open(struct audit_jobs *self, const struct audit_jobs_setup *setup)
{
    const struct audit_hashes *hashes = setup->hashes;
    const struct audit_table *tables[AUDIT_FORMAT_COUNT] = {hashes->first};
    size_t count = 1;
    for (size_t i = 0; i < AUDIT_FORMAT_COUNT; i++)
        if (hashes->tables[i].hash_count && &hashes->tables[i] != hashes->first)
            tables[count++] = &hashes->tables[i];

    int status = 0;
    const char *wordlist = setup->plan->wordlist;
    if (count > 1 && wordlist && !can_be_read_twice(wordlist))
        status = audit_tee_open(wordlist, AUDIT_FORMAT_COUNT, &self->tee);
    for (size_t i = 0; i < AUDIT_FORMAT_COUNT && self->tee && !status; i++)
        if (!hashes->tables[i].hash_count)
            audit_tee_drop(self->tee, i);
    for (size_t i = 0; i < count && !status; i++)
        if ((status = open_job(self, setup, tables[i], count == 1)) == -EINVAL) {
            refuse(self, tables[i]);
            status = 0;
        }
    if (status || !self->count)
        return status ? status : audit_fail(EINVAL, "%s", self->refusals->cause);
    announce(self);
    return 0;
}

void audit_jobs_close(struct audit_jobs *self)
{
    for (uint32_t i = 0; i < self->count; i++) {
        audit_goal_destroy(self->goals[i]);
        audit_space_close(self->all[i].space);
    }
    audit_tee_close(self->tee);
}

int audit_jobs_reopen(struct audit_jobs *self)
{
    int status = 0;
    for (uint32_t i = 0; i < self->count && !status; i++) {
        struct audit_job *job = &self->all[i];
        audit_space_close(job->space);
        job->space = NULL;
        status = audit_space_open(&self->plans[i], job->codec, &job->space);
    }
    return status;
}

/* Stands for all that ranks must have in common. Paths may differ from host to host. */
static uint64_t add_checksum(uint64_t sum, const struct audit_job *job,
                             const struct audit_plan *plan)
{
    const char *texts[AUDIT_CUSTOM_SETS + 4] = {lull_version(), plan->mask, job->codec->input.name,
                                                job->codec->target.name};
    memcpy(texts + 4, plan->custom_sets, sizeof plan->custom_sets);
    const uint64_t numbers[] = {job->table->checksum,
                                audit_space_checksum(job->space),
                                (uint64_t)plan->min_length,
                                (uint64_t)plan->max_length,
                                plan->node.first,
                                plan->node.last,
                                plan->node.count};
    sum = audit_checksum(sum, numbers, sizeof numbers);
    for (size_t i = 0; i < AUDIT_COUNT(texts); i++)
        sum = audit_checksum(sum, texts[i] ? texts[i] : "", texts[i] ? strlen(texts[i]) + 1 : 1);
    return sum;
}

int audit_jobs_agree(struct audit_jobs *self)
{
    struct audit_terms terms = {0};
    for (uint32_t i = 0; i < self->count; i++) {
        terms.checksum = add_checksum(terms.checksum, &self->all[i], &self->plans[i]);
        terms.jobs[i].start = self->all[i].start;
        terms.jobs[i].is_idle = self->all[i].is_idle;
    }
    int status = audit_team_agree(self->all->team, &terms);
    for (uint32_t i = 0; i < self->count && !status; i++) {
        self->all[i].start = terms.jobs[i].start;
        self->all[i].is_idle = terms.jobs[i].is_idle;
    }
    return status;
}

void audit_jobs_retire(struct audit_jobs *self, uint32_t job)
{
    if (self->tee)
        audit_tee_drop(self->tee, reader_of(self->all[job].table));
}
