/* Chooses the size of each launch on a device. */
#include "engine/batches.h"

#include "support/array.h"

#include <lull/wait.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define WORTH_TUNING_NS 4e9
#define TUNING_BUDGET_NS 1000000000

enum { KINDS = 32, GROWTH = 8, PLAIN_GROUP = 128 };

/* The items for each of the device's units in a first plain batch. */
enum { FIRST_ON_GPU = 1024, FIRST_ON_CPU = 16, FIRST_WITH_MEMORY = 32 };

/* Work of one speed: a kernel and a problem. */
struct kind {
    const struct lull_kernel *kernel;
    uint64_t problem;
    double items, ns_per_item, plain_ns; /* of plain batches */
    uint64_t tuned_for;                  /* the items that the sizer was allowed; 0: untuned */
    bool holds_memory;
    struct lull_sizer *sizer;
};

struct audit_batches {
    struct lull_device *device;
    struct lull_device_info info;
    struct audit_sizes fixed;
    struct kind kinds[KINDS], *current;
    size_t kinds_met;
    double candidates; /* in a plain launch of the last kind: the first guess for the next */
    double candidates_per_item;
    struct lull_batch plain;
    struct lull_buffer *scratch;
    uint64_t scratch_bytes;
    int64_t tuning_ns;
};

double audit_next_step(double step, int64_t ns, int64_t goal_ns)
{
    return step * MIN((double)goal_ns / (double)MAX(ns, 1), GROWTH);
}

int audit_batches_create(struct lull_device *device, struct audit_sizes fixed,
                         struct audit_batches **batches)
{
    struct audit_batches *self = *batches = calloc(1, sizeof *self);
    if (!self)
        return audit_no_memory();
    self->device = device;
    self->fixed = fixed;
    self->info.size = sizeof self->info;
    return audit_from_lull(lull_device_describe(device, &self->info));
}

static void drop_sizer(struct kind *kind)
{
    lull_sizer_destroy(kind->sizer);
    kind->sizer = NULL;
}

static void drop_scratch(struct audit_batches *self)
{
    lull_buffer_destroy(self->scratch);
    self->scratch = NULL;
    self->scratch_bytes = 0;
}

/* A batch with memory may take nearly all of it, so there is one at a time. */
static void release_memory(struct audit_batches *self)
{
    drop_scratch(self);
    for (int i = 0; i < KINDS; i++)
        if (self->kinds[i].holds_memory)
            drop_sizer(&self->kinds[i]);
}

void audit_batches_destroy(struct audit_batches *self)
{
    if (!self)
        return;
    drop_scratch(self);
    for (int i = 0; i < KINDS; i++)
        drop_sizer(&self->kinds[i]);
    free(self);
}

static struct kind *find_kind(struct audit_batches *self, const struct audit_shape *shape)
{
    const struct lull_batch_problem *sizing = &shape->sizing;
    const char *text = sizing->problem ? sizing->problem : "";
    uint64_t problem = audit_checksum(sizing->item_bytes, text, strlen(text));
    for (size_t i = 0; i < MIN(self->kinds_met, KINDS); i++)
        if (self->kinds[i].kernel == sizing->kernel && self->kinds[i].problem == problem)
            return &self->kinds[i];
    struct kind *kind = &self->kinds[self->kinds_met++ % KINDS];
    drop_sizer(kind);
    *kind = (struct kind){sizing->kernel, problem, .holds_memory = sizing->item_bytes};
    kind->items = self->candidates / self->candidates_per_item;
    return kind;
}

static uint64_t most_items(const struct audit_need *need)
{
    const struct audit_shape *shape = need->shape;
    uint64_t most = shape->sizing.max_items ? shape->sizing.max_items : UINT64_C(1) << 40;
    return MAX(MIN(most / shape->items_per_grain, need->block_grains), 1) * shape->items_per_grain;
}

static int tune(struct audit_batches *self, const struct audit_need *need)
{
    struct kind *kind = self->current;
    struct lull_batch_problem problem = need->shape->sizing;
    problem.size = sizeof problem;
    if (self->fixed.group)
        problem.fixed_group = self->fixed.group;
    problem.fixed_items = self->fixed.items;
    if (self->fixed.items && self->fixed.items < need->shape->items_per_grain)
        return audit_fail(EINVAL, "--gws must be at least %llu for this work",
                          (unsigned long long)need->shape->items_per_grain);
    if (!self->fixed.items)
        problem.max_items = most_items(need);
    if (!problem.max_launch_ns)
        problem.max_launch_ns = AUDIT_LAUNCH_NS;
    problem.min_launch_ns = AUDIT_LAUNCH_NS;
    if (!problem.first_items && !kind->holds_memory && kind->ns_per_item)
        problem.first_items = (uint64_t)MIN(kind->items / 2, (double)problem.max_items);
    if (!problem.budget_ns)
        problem.budget_ns = TUNING_BUDGET_NS;
    drop_sizer(kind);
    if (kind->holds_memory)
        release_memory(self);
    int64_t start = lull_now();
    int status = audit_from_lull(lull_sizer_create(self->device, &problem, &kind->sizer));
    self->tuning_ns += lull_now() - start;
    kind->tuned_for = self->fixed.items ? UINT64_MAX : problem.max_items;
    return status;
}

static bool needs_tuning(const struct audit_batches *self, const struct audit_need *need)
{
    const struct kind *kind = self->current;
    if (kind->sizer) /* again, if a small block held it back */
        return lull_sizer_batch(kind->sizer)->items > kind->tuned_for / 2 &&
               most_items(need) / 4 > kind->tuned_for;
    if (self->fixed.items || self->fixed.group || kind->tuned_for)
        return true;
    double ns_ahead = need->hashes_ahead / self->candidates_per_item * kind->ns_per_item;
    /* A plain batch with memory does not grow, so time already spent on it counts too. */
    if (kind->holds_memory)
        return (double)most_items(need) > kind->items &&
               kind->plain_ns + ns_ahead > WORTH_TUNING_NS;
    bool has_grown = kind->items * kind->ns_per_item > AUDIT_LAUNCH_NS / 2.0;
    return has_grown && (double)most_items(need) > 2 * kind->items && ns_ahead > WORTH_TUNING_NS;
}

static uint32_t plain_group(const struct audit_batches *self, const struct audit_shape *shape)
{
    const struct lull_batch_problem *sizing = &shape->sizing;
    if (sizing->fixed_group)
        return sizing->fixed_group;
    struct lull_kernel_info kernel = {.size = sizeof kernel, .max_group = PLAIN_GROUP};
    if (sizing->kernel)
        lull_kernel_describe(sizing->kernel, &kernel);
    uint32_t most = MIN(kernel.max_group, sizing->max_group ? sizing->max_group : UINT32_MAX);
    most = MIN(most, self->info.is_cpu ? FIRST_ON_CPU / 2 : PLAIN_GROUP);
    uint32_t group = MAX(sizing->min_group, 1);
    while (2 * group <= most && !(sizing->item_bytes && self->info.is_cpu))
        group *= 2;
    return group;
}

/* Returns how many of the items it found memory for. */
static uint64_t find_scratch(struct audit_batches *self, uint64_t items, uint64_t item_bytes)
{
    if (self->scratch_bytes / item_bytes >= items)
        return items;
    uint64_t free_bytes = 0;
    lull_device_free_bytes(self->device, &free_bytes);
    uint64_t room = MIN((free_bytes + self->scratch_bytes) / 2, self->info.max_buffer_bytes);
    items = MIN(items, room / item_bytes);
    if (self->scratch_bytes / item_bytes >= items - items / 4)
        return MIN(items, self->scratch_bytes / item_bytes);
    release_memory(self);
    if (lull_buffer_create(self->device, items * item_bytes, &self->scratch))
        return 0;
    self->scratch_bytes = items * item_bytes;
    return items;
}

/* Returns false if memory is too tight for anyone but the sizer. */
static bool make_plain(struct audit_batches *self, const struct audit_need *need)
{
    const struct audit_shape *shape = need->shape;
    struct kind *kind = self->current;
    uint64_t per_grain = shape->items_per_grain, item_bytes = shape->sizing.item_bytes;
    uint64_t per_unit = self->info.is_cpu ? (item_bytes ? 1 : FIRST_ON_CPU)
                                          : (item_bytes ? FIRST_WITH_MEMORY : FIRST_ON_GPU);
    uint64_t first = shape->sizing.first_items;
    uint64_t least = MAX(first ? first : self->info.units * per_unit, 1);
    kind->items = MAX(item_bytes ? 0 : kind->items, (double)least);
    uint64_t items = MAX((uint64_t)MIN(kind->items, (double)most_items(need)), per_grain);
    if (item_bytes)
        items = find_scratch(self, items, item_bytes);
    items -= items % per_grain;
    self->plain = (struct lull_batch){sizeof self->plain, items, plain_group(self, shape),
                                      item_bytes != 0,    items, &self->scratch};
    return items;
}

int audit_batches_choose(struct audit_batches *self, const struct audit_need *need,
                         const struct lull_batch **batch)
{
    self->candidates_per_item = (double)need->shape->grain / (double)need->shape->items_per_grain;
    struct kind *kind = self->current = find_kind(self, need->shape);
    int status = 0;
    if (needs_tuning(self, need) || (!kind->sizer && !make_plain(self, need)))
        status = tune(self, need);
    *batch = kind->sizer ? lull_sizer_batch(kind->sizer) : &self->plain;
    return status;
}

void audit_batches_learn(struct audit_batches *self, uint64_t candidates, int64_t ns)
{
    struct kind *kind = self->current;
    double items = (double)candidates / self->candidates_per_item;
    kind->plain_ns += (double)ns;
    /* A short launch that was far from full tells more of its overhead than of the speed. */
    if (kind->sizer || (items < kind->items / 2 && ns < AUDIT_LAUNCH_NS / 2))
        return;
    kind->ns_per_item = (double)ns / items;
    if (kind->holds_memory)
        return;
    kind->items = audit_next_step(items, ns, AUDIT_LAUNCH_NS);
    self->candidates = kind->items * self->candidates_per_item;
}

bool audit_batches_shrink(struct audit_batches *self)
{
    struct kind *kind = self->current;
    if (kind->sizer)
        return !lull_sizer_shrink(kind->sizer);
    kind->tuned_for = 1;
    return true;
}

int64_t audit_batches_tuning_ns(const struct audit_batches *self)
{
    return self->tuning_ns;
}
