/* Measures a format through Lull's verified benchmark. */
#include "engine/benchmark.h"

#include "engine/self_test.h"
#include "support/array.h"

#include <lull/verify.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LEAST_CALL_NS = 5000000 };

struct bench {
    const struct audit_benchmark *setup;
    pthread_t thread;
    struct audit_runner runner;
    struct audit_hash hash;
    struct audit_targets targets;
    uint64_t count, planted;
    double ahead;
    struct lull_trial *trial;
    struct lull_benchmark_result result;
    int failure;
    char message[320];
};

/* Lull's own message cannot know why a callback failed. */
static int keep_failure(struct bench *self, int status)
{
    if (status && !self->failure) {
        self->failure = status;
        snprintf(self->message, sizeof self->message, "%s", audit_error());
    }
    return status;
}

/* Searchers may report candidates that do not match, which a real run turns down. */
static void note_hit(void *context, uint64_t index)
{
    struct bench *self = context;
    if (self->trial && index == self->planted)
        lull_trial_found(self->trial, index - self->setup->piece->first);
}

static int search(struct bench *self, uint64_t count)
{
    const struct audit_piece *piece = self->setup->piece;
    struct audit_search range = {&piece->block, &self->targets,     piece->first,
                                 count,         .report = note_hit, .context = self};
    int status = 0;
    while (range.count && !status)
        status = audit_runner_step(&self->runner, &range, self->ahead);
    return status;
}

static int prepare(struct bench *self)
{
    return audit_runner_prepare(&self->runner, &self->setup->piece->block, &self->targets,
                                self->ahead);
}

/* The one target becomes the planted candidate's hash. */
static int plant(void *context, const uint64_t *places, size_t count)
{
    struct bench *self = context;
    const struct audit_piece *piece = self->setup->piece;
    uint16_t units[AUDIT_MAX_LENGTH];
    self->planted = piece->first + places[count - 1];
    audit_block_candidate(&piece->block, self->planted, units);
    self->targets.edition = audit_new_edition();
    int status = self->setup->format->compute(&self->hash, units, piece->block.length);
    return keep_failure(self, status ? status : prepare(self));
}

static int work(void *context, struct lull_trial *trial)
{
    struct bench *self = context;
    uint64_t before = self->runner.tally.computed;
    self->trial = trial;
    int status = search(self, self->count);
    lull_trial_computed(trial, self->runner.tally.computed - before);
    return keep_failure(self, status);
}

/* Lets the batch grow and be tuned, as it does in the first moments of a real run. */
static int settle(struct bench *self)
{
    const struct audit_pace *pace = &self->runner.pace;
    uint64_t size = self->setup->piece->count;
    int status =
        audit_runner_settle(&self->runner, &self->setup->piece->block, &self->targets, self->ahead);
    uint64_t steps = (uint64_t)MAX(LEAST_CALL_NS / MAX(pace->step_ns, 1), 1);
    self->count = steps > size / MAX(pace->step, 1) ? size : steps * pace->step;
    self->ahead = 0;
    return status;
}

static int measure(struct bench *self)
{
    const struct audit_benchmark *setup = self->setup;
    struct audit_hash *hash = &self->hash;
    *hash = *setup->costs;
    self->targets = (struct audit_targets){
        hash->salt, hash->digest, hash->salt_size, hash->digest_size, 1, audit_new_edition()};
    self->ahead = (double)setup->piece->count;
    int status = audit_runner_open(&self->runner, setup->format, setup->device, 1, setup->fixed);
    if (status || (status = audit_self_test(setup->format, &self->runner)) || !setup->duration_ns ||
        (status = settle(self)))
        return status;
    struct lull_benchmark benchmark = {
        sizeof benchmark, plant, work, self, self->count, .duration_ns = setup->duration_ns};
    self->result.size = sizeof self->result;
    return audit_from_lull(lull_benchmark_run(&benchmark, &self->result));
}

static void *run_thread(void *context)
{
    struct bench *self = context;
    keep_failure(self, measure(self));
    audit_runner_close(&self->runner);
    return NULL;
}

static void add_up(const struct bench *benches, size_t count, struct audit_speed *speed)
{
    const struct audit_runner *runner = &benches->runner;
    const struct lull_benchmark_result *first = &benches->result;
    *speed = (struct audit_speed){.items = runner->tally.items, .group = runner->tally.group};
    memcpy(speed->name, runner->name, sizeof speed->name);
    memcpy(speed->method, runner->method, sizeof speed->method);
    memcpy(speed->warning, first->warning, sizeof speed->warning);
    speed->launch_s = (double)runner->pace.step_ns / 1e9;
    speed->padding_share = (double)first->padding / (double)MAX(first->items + first->padding, 1);
    for (size_t i = 0; i < count; i++) {
        speed->per_s += benches[i].result.items_per_s;
        speed->answers += benches[i].result.answers;
    }
}

int audit_benchmark_run(const struct audit_benchmark *setup, struct audit_speed *speed)
{
    struct bench *benches = calloc(setup->threads, sizeof *benches);
    if (!benches)
        return audit_no_memory();
    size_t started = 0;
    int status = 0;
    while (started < setup->threads && !status) {
        benches[started].setup = setup;
        if (pthread_create(&benches[started].thread, NULL, run_thread, &benches[started]))
            status = audit_fail(EAGAIN, "cannot start a thread; try fewer --threads");
        else
            started++;
    }
    for (size_t i = 0; i < started; i++) {
        pthread_join(benches[i].thread, NULL);
        if (benches[i].failure)
            status = audit_fail(-benches[i].failure, "%s", benches[i].message);
    }
    add_up(benches, started, speed);
    free(benches);
    return status;
}
