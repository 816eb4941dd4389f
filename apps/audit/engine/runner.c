/* One format on one device or CPU thread. */
#include "engine/runner.h"

#include <lull/wait.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { CPU_STEP_NS = 10000000, MOST_SETTLING_STEPS = 12 };

/* Preparing that takes longer than this was compiling. */
enum { COMPILE_NS = 20000000 };

static int open_device(struct audit_runner *self, const char *id, struct audit_sizes fixed)
{
    struct lull_device_info info = {.size = sizeof info};
    int status = audit_from_lull(lull_device_open(id, &self->device));
    if (status || (status = audit_from_lull(lull_device_describe(self->device, &info))))
        return status;
    snprintf(self->name, sizeof self->name, "%s", info.name);
    return audit_batches_create(self->device, fixed, &self->batches);
}

int audit_runner_open(struct audit_runner *self, const struct audit_format *format,
                      const char *device, size_t salts, struct audit_sizes fixed)
{
    bool is_cpu = !strcmp(device, "cpu");
    *self = (struct audit_runner){
        .searcher = is_cpu ? format->cpu : format->device, .name = "CPU", .is_slow = format->slow};
    if (!self->searcher)
        return audit_fail(ENOTSUP, "%s cannot run on %s", format->name, device);
    int status = is_cpu ? 0 : open_device(self, device, fixed);
    if (status || (status = self->searcher->open(self->device, salts, &self->state))) {
        self->state = NULL;
        return status;
    }
    snprintf(self->method, sizeof self->method, "%s", self->searcher->describe(self->state));
    return 0;
}

void audit_runner_close(struct audit_runner *self)
{
    audit_batches_destroy(self->batches);
    if (self->state)
        self->searcher->close(self->state);
    lull_device_close(self->device);
}

static uint64_t batch_size(const struct audit_runner *self, const struct lull_batch *batch)
{
    uint64_t grains = MAX(batch->items / self->shape.items_per_grain, 1);
    return MIN(grains, (UINT64_C(1) << 61) / self->shape.grain) * self->shape.grain;
}

/* A batch that was sized on one block may be less than a grain of another. */
static int launch(struct audit_runner *self, const struct audit_search *search,
                  const struct lull_batch *batch, struct audit_effort *effort)
{
    if (!batch || batch->buffer_count || batch->items >= self->shape.items_per_grain)
        return self->searcher->search(self->state, search, batch, effort);
    struct lull_batch one_grain = *batch;
    one_grain.items = self->shape.items_per_grain;
    return self->searcher->search(self->state, search, &one_grain, effort);
}

static void ignore_hit(void *context, uint64_t index)
{
    (void)context;
    (void)index;
}

static uint64_t most_candidates(const struct audit_runner *self)
{
    return MAX(audit_block_size(self->block), self->joinable);
}

static int rehearse(void *context, const struct lull_batch *batch, int64_t *longest_ns)
{
    struct audit_runner *self = context;
    if (self->stop && *self->stop)
        return -ECANCELED;

    struct audit_search search = {self->block, self->targets, .report = ignore_hit,
                                  .rehearsal = true, .stop = self->stop};
    search.count = MIN(batch_size(self, batch), most_candidates(self));
    struct audit_effort effort = {0};
    int status = launch(self, &search, batch, &effort);
    *longest_ns = effort.longest_ns;
    return status;
}

static int prepare_searcher(struct audit_runner *self)
{
    if (self->block->edition == self->block_edition &&
        self->targets->edition == self->targets_edition)
        return 0;
    int64_t start = lull_now();
    self->block_edition = 0;
    self->shape = (struct audit_shape){.grain = 1, .items_per_grain = 1};
    int status = self->searcher->prepare(self->state, self->block, self->targets, &self->shape);
    if (status)
        return status;
    int64_t ns = lull_now() - start;
    self->tally.setup_ns += ns > COMPILE_NS ? ns : 0;
    self->shape.sizing.run = rehearse;
    self->shape.sizing.context = self;
    self->block_edition = self->block->edition;
    self->targets_edition = self->targets->edition;
    snprintf(self->method, sizeof self->method, "%s", self->searcher->describe(self->state));
    return 0;
}

static int choose_batch(struct audit_runner *self, double ahead)
{
    uint64_t grain = self->shape.grain;
    struct audit_need need = {&self->shape, howmany(most_candidates(self), grain), ahead};
    int64_t tuned_before = audit_batches_tuning_ns(self->batches);
    int status = audit_batches_choose(self->batches, &need, &self->batch);
    self->tally.setup_ns += audit_batches_tuning_ns(self->batches) - tuned_before;
    if (status)
        return status;
    self->tally.items = self->batch->items;
    self->tally.group = self->batch->group;
    self->pace.step = batch_size(self, self->batch);
    return 0;
}

int audit_runner_prepare(struct audit_runner *self, const struct audit_block *block,
                         const struct audit_targets *targets, double ahead)
{
    self->block = block;
    self->targets = targets;
    int status = prepare_searcher(self);
    if (status)
        return status;
    uint64_t grain = self->pace.grain = self->shape.grain;
    if (self->device)
        return choose_batch(self, ahead);
    /* The next salt of a slow format may cost a million times the last. */
    self->pace.step = self->is_slow ? grain : MAX((uint64_t)self->cpu_step / grain, 1) * grain;
    return 0;
}

static void learn(struct audit_runner *self, uint64_t count, int64_t ns)
{
    self->tally.hashes += count;
    self->tally.launches++;
    self->tally.search_ns += ns;
    if (self->device)
        audit_batches_learn(self->batches, count, ns);
    if (count < self->pace.step / 2)
        return;
    self->pace.step_ns = ns;
    self->cpu_step = audit_next_step((double)count, ns, CPU_STEP_NS);
}

int audit_runner_step(struct audit_runner *self, struct audit_search *search, double ahead)
{
    self->stop = search->stop;
    for (;;) {
        int status = audit_runner_prepare(self, search->block, search->targets, ahead);
        if (status)
            return status;
        struct audit_search part = *search;
        part.count = MIN(search->count, self->pace.step - search->first % self->pace.grain);
        struct audit_effort effort = {0};
        int64_t start = lull_now();
        status = launch(self, &part, self->batch, &effort);
        if (status == -ENOMEM && self->device && audit_batches_shrink(self->batches))
            continue;
        if (status)
            return status;
        learn(self, part.count, lull_now() - start);
        self->tally.computed += effort.computed;
        search->first += part.count;
        search->count -= part.count;
        return 0;
    }
}

int audit_runner_settle(struct audit_runner *self, const struct audit_block *block,
                        const struct audit_targets *targets, double ahead)
{
    struct audit_tally before = self->tally;
    uint64_t last = 0;
    int status = audit_runner_prepare(self, block, targets, ahead);
    for (int i = 0; i < MOST_SETTLING_STEPS && !status; i++) {
        if (self->pace.step < last + last / 8 + 1 && self->pace.step >= last - last / 8)
            break;
        last = self->pace.step;
        struct audit_search search = {block, targets, .count = MIN(last, audit_block_size(block)),
                                      .report = ignore_hit, .stop = self->stop};
        if (!(status = audit_runner_step(self, &search, ahead)))
            status = audit_runner_prepare(self, block, targets, ahead);
    }
    before.items = self->tally.items;
    before.group = self->tally.group;
    self->tally = before;
    return status;
}
