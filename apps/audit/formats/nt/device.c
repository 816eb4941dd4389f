/* Searches for NT passwords on a device. */
#include "formats/nt/device_filter.h"
#include "formats/nt/filter.h"
#include "formats/nt/nt.h"
#include "formats/nt/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

extern const char audit_nt_source[], audit_nt_long_source[];

enum {
    MIN_GROUP = 128,
    MAX_GROUP = 256,        /* as in short.cl */
    COARSE_ABOVE = 1 << 15, /* targets */
    COARSE_TO = 1 << 20,
    MIN_SLICE = 32,
    MAX_SLICE = 1024,
    ITEMS_PER_UNIT = 16384, /* that a launch should have before its slices grow */
    /* A batch counts items of equal work, so that one size suits every block. */
    STEPS_PER_BATCH_ITEM = 32768,
    LONG_STEPS_PER_UNIT = 16,
    MANY_OUTERS = 4096, /* beside which the idle lanes of a last pass do not count */
    /* The candidates that make up for filling the filters: at least, and for each target. */
    WORTH_A_FILL = 1 << 30,
    WORTH_A_TARGET = 4096,
};

/* As in row.cl. */
struct nt_launch {
    uint64_t first, count;
    uint64_t first_outer, outers;
    uint32_t inner_places, row_places, inner, rows;
    uint32_t slice, filter_shift;
    uint32_t target[4];
    uint32_t one;
};

struct inner_value {
    uint32_t word, second_round, first_result, second_sum;
};

struct nt_device {
    struct audit_gpu gpu;
    struct nt_machine machine;
    struct nt_device_filters filters;
    struct audit_upload tables;
    const struct lull_kernel *sizing_kernel;

    /* For the prepared block and targets. */
    bool is_long;
    struct nt_plan plan;
    struct nt_launch arguments;
    struct lull_kernel *kernel;
    uint32_t last_step; /* of the filters' ending; 0 if the kernel needs none */
    uint64_t stretch;   /* candidates that share an ending */

    /* For the search under way. */
    const struct audit_block *block;
    uint32_t group;
    uint64_t computed;
};

static void close_device(void *state)
{
    struct nt_device *nt = state;
    if (nt->gpu.stream)
        lull_stream_wait(nt->gpu.stream, 0);
    audit_nt_filters_free(&nt->filters);
    audit_upload_free(&nt->tables, nt->gpu.device);
    audit_gpu_close(&nt->gpu);
    free(nt);
}

static int open_device(struct lull_device *device, size_t salts, void **state)
{
    (void)salts;
    struct nt_device *nt = calloc(1, sizeof *nt);
    if (!nt)
        return audit_no_memory();
    int status = audit_gpu_open(&nt->gpu, device);
    if (status) {
        close_device(nt);
        return status;
    }
    /* A grain takes some milliseconds at most. Each inner word has its own kernel, which is not
     * worth compiling for a block that is soon done. */
    const struct lull_device_info *info = &nt->gpu.info;
    uint64_t power = (uint64_t)(info->units ? info->units : 1) * (info->is_cpu ? 1 : 16);
    nt->machine = (struct nt_machine){.max_grain = power << 19,
                                      .lanes = 32,
                                      .outer_cost = 120,
                                      .row_cost = 16,
                                      .other_word_cost = info->is_cpu ? 0x1p32 : 0x1p27};
    *state = nt;
    return 0;
}

static const char *describe(const void *state)
{
    return ((const struct nt_device *)state)->gpu.info.api == LULL_DEVICE_CUDA ? "CUDA" : "OpenCL";
}

/* Where the slow words hold still for long, the steps that add them are undone too. */
static void choose_ending(struct nt_device *nt, const struct audit_block *block, uint32_t targets)
{
    uint64_t stretch = 1;
    for (uint32_t at = 0; at < block->length && at < 2 * NT_SLOW_WORD; at++)
        stretch *= block->places[at].count;
    nt->last_step = nt_first_key_step(block->length) + NT_KEYS - 1;
    if (stretch % nt->plan.grain || stretch < MAX(WORTH_A_FILL, (uint64_t)targets * WORTH_A_TARGET))
        return;
    nt->stretch = stretch;
    nt->last_step = NT_EARLIEST_LAST;
}

static int filters_for(struct nt_device *nt, uint64_t candidate, const struct lull_buffer **buffer)
{
    struct nt_ending ending = {.last = nt->last_step};
    if (nt->last_step == NT_EARLIEST_LAST) {
        uint16_t units[NT_SHORT + 1];
        audit_block_candidate(nt->block, candidate, units);
        units[nt->block->length] = 0x80;
        for (uint32_t at = 2 * NT_SLOW_WORD; at <= nt->block->length; at++)
            ending.words[at / 2] |= (uint32_t)units[at] << at % 2 * 16;
    }
    return audit_nt_filters_get(&nt->filters, &nt->gpu, &ending, buffer);
}

/* The words that hold the text and its padding. Each size is another kernel, and those for a CPU
 * take seconds to compile. */
static uint32_t words_for(const struct nt_device *nt, uint32_t length)
{
    if (nt->gpu.info.is_cpu)
        return NT_TEXT_WORDS;
    return length < 10 ? 5 : length < 14 ? 7 : NT_TEXT_WORDS;
}

static bool has_head(const struct nt_plan *plan)
{
    return plan->inner_places == 3;
}

/* Looking up every candidate in the second cache is slower than hashing, once the filter has
 * outgrown the first. The coarse filter turns enough of them away, until it fills up itself. */
static bool wants_coarse_filter(const struct nt_device *nt, uint32_t targets)
{
    return nt->gpu.info.nvidia_arch >= 80 && targets > COARSE_ABOVE && targets <= COARSE_TO;
}

struct defines {
    const char *list[8];
    char text[7][24];
    size_t count;
};

static void define(struct defines *defines, const char *name, uint32_t value)
{
    char *text = defines->text[defines->count];
    snprintf(text, sizeof *defines->text, "%s=%u", name, value);
    defines->list[defines->count++] = text;
}

/* The fastest on an H100, where the longest texts leave no registers for more. NVIDIA's OpenCL
 * spends more instructions on each turn of the loop. */
static uint32_t at_once(const struct nt_device *nt, uint32_t length)
{
    const struct lull_device_info *info = &nt->gpu.info;
    if (!info->nvidia_arch || words_for(nt, length) == NT_TEXT_WORDS)
        return info->is_cpu ? 1 : 4;
    return nt->last_step ? 5 : info->api == LULL_DEVICE_OPENCL ? 6 : 4;
}

static int choose_kernel(struct nt_device *nt, uint32_t length, uint32_t targets)
{
    struct defines defines = {0};
    define(&defines, "INNER", nt->plan.word);
    define(&defines, "WORDS", words_for(nt, length));
    define(&defines, "AT_ONCE", at_once(nt, length));
    if (has_head(&nt->plan))
        define(&defines, "HEAD", 1);
    if (nt->last_step)
        define(&defines, "LAST", nt->last_step);
    if (wants_coarse_filter(nt, targets))
        define(&defines, "COARSE", 1);
    return audit_gpu_kernel(&nt->gpu, audit_nt_source, defines.list, "nt_short", &nt->kernel);
}

static void add_head(struct inner_value *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t state[4] = {md4_start[0], md4_start[1], md4_start[2], md4_start[3]};
        md4_step(state, (uint32_t[MD4_WORDS]){values[i].word}, 0);
        values[i].second_round = values[i].word + md4_constant[1];
        values[i].first_result = state[0];
        values[i].second_sum = state[MD4_WRITTEN(1)] + MD4_MIX_STATE(1, state);
    }
}

static int upload_tables(struct nt_device *nt, const struct audit_block *block)
{
    const struct nt_plan *plan = &nt->plan;
    uint32_t words = words_for(nt, block->length);
    size_t bytes =
        plan->inner * sizeof(struct inner_value) + (size_t)plan->rows * words * sizeof(uint32_t);
    int status = audit_upload_reserve(&nt->tables, nt->gpu.device, bytes);
    if (status)
        return status;
    struct inner_value *values = nt->tables.staging;
    audit_nt_inner_table(plan, block, nt->tables.staging, sizeof *values / sizeof(uint32_t));
    if (has_head(plan))
        add_head(values, plan->inner);
    audit_nt_row_table(plan, block, (uint32_t *)(values + plan->inner), words);
    return audit_upload_send(&nt->tables, nt->gpu.stream, bytes);
}

static int prepare_short(struct nt_device *nt, const struct audit_block *block,
                         const struct audit_targets *targets)
{
    const struct nt_plan *plan = &nt->plan;
    nt->plan = audit_nt_plan(block, targets->count == 1, &nt->machine);
    nt->arguments = (struct nt_launch){.inner_places = plan->inner_places,
                                       .row_places = plan->row_places,
                                       .inner = plan->inner,
                                       .rows = plan->rows,
                                       .one = 1};
    if (targets->count != 1) {
        choose_ending(nt, block, targets->count);
        nt->arguments.filter_shift = nt->filters.shift;
    } else {
        uint32_t state[4];
        md4_final_state(targets->digests, state);
        for (int step = 0; step < 4; step++)
            nt->arguments.target[step] = state[MD4_WRITTEN(step)];
    }
    int status = choose_kernel(nt, block->length, targets->count);
    return status ? status : upload_tables(nt, block);
}

static int prepare_long(struct nt_device *nt, const struct audit_block *block)
{
    nt->plan = (struct nt_plan){.grain = 1, .cost = LONG_STEPS_PER_UNIT * block->length};
    nt->last_step = MD4_STEPS - 1;
    return audit_gpu_kernel(&nt->gpu, audit_nt_long_source, NULL, "nt_long", &nt->kernel);
}

/* The fewest grains that make an item of a batch, and leave no lane idle if that can be had. */
static uint64_t grains_together(const struct nt_device *nt)
{
    const struct nt_plan *plan = &nt->plan;
    uint64_t grains = 1;
    while (plan->outers_per_grain < MANY_OUTERS &&
           grains * plan->outers_per_grain % nt->machine.lanes &&
           2 * grains * plan->grain <= nt->machine.max_grain)
        grains *= 2;
    double items = (double)(grains * plan->grain) * plan->cost / STEPS_PER_BATCH_ITEM;
    return items < 1 ? grains * (uint64_t)(1 / items) : grains;
}

static void describe_shape(struct nt_device *nt, uint32_t targets, struct audit_shape *shape)
{
    uint64_t grain = nt->plan.grain * grains_together(nt);
    double items = (double)grain * nt->plan.cost / STEPS_PER_BATCH_ITEM;
    if (!nt->sizing_kernel)
        nt->sizing_kernel = nt->kernel;
    *shape = (struct audit_shape){
        .grain = grain,
        .items_per_grain = items < 1 ? 1 : (uint64_t)items,
        .sizing = {.size = sizeof shape->sizing,
                   .kernel = nt->sizing_kernel,
                   .problem = "NT",
                   .min_group = MIN_GROUP,
                   .max_group = MAX_GROUP},
    };
    /* In smaller groups the coarse filter drops out of the first cache, but too late in a launch
     * for the sizer to see it. */
    if (!nt->is_long && wants_coarse_filter(nt, targets)) {
        shape->sizing.problem = "NT, coarse filter";
        shape->sizing.fixed_group = MAX_GROUP;
    }
}

static int prepare(void *state, const struct audit_block *block,
                   const struct audit_targets *targets, struct audit_shape *shape)
{
    struct nt_device *nt = state;
    nt->is_long = block->length > NT_SHORT;
    nt->last_step = 0;
    nt->stretch = UINT64_MAX;
    /* The last block's tables may still be on their way, if it was never searched. */
    int status = audit_from_lull(lull_stream_wait(nt->gpu.stream, 0));
    if (!status && (nt->is_long || targets->count != 1))
        status = audit_nt_filters_aim(&nt->filters, &nt->gpu, targets);
    if (!status)
        status = audit_gpu_set_block(&nt->gpu, block);
    if (!status)
        status = nt->is_long ? prepare_long(nt, block) : prepare_short(nt, block, targets);
    if (!status)
        describe_shape(nt, targets->count, shape);
    return status;
}

static uint64_t divide_up(uint64_t total, uint64_t part)
{
    return (total + part - 1) / part;
}

/* Slices of equal length, short enough to give the whole device work. */
static uint32_t choose_slice(const struct nt_device *nt, uint64_t outers, uint32_t tile)
{
    uint64_t most = outers * tile / ITEMS_PER_UNIT / (nt->gpu.info.units + 1);
    most = most < MIN_SLICE ? MIN_SLICE : most > MAX_SLICE ? MAX_SLICE : most;
    uint32_t step = at_once(nt, nt->block->length);
    return divide_up(divide_up(tile, divide_up(tile, most)), step) * step;
}

static int launch_short(struct nt_device *nt, uint64_t first, uint64_t count,
                        const struct lull_buffer *filters)
{
    struct nt_launch *values = &nt->arguments;
    uint64_t end;
    uint32_t tile = values->inner * values->rows;
    audit_nt_outers(&nt->plan, first, count, &values->first_outer, &end);
    values->first = first;
    values->count = count;
    values->outers = end - values->first_outer;
    values->slice = choose_slice(nt, values->outers, tile);
    nt->computed += divide_up(values->outers, nt->machine.lanes) * nt->machine.lanes * tile;

    const struct lull_argument arguments[] = {
        AUDIT_VALUE(*values), AUDIT_BUFFER(nt->gpu.block.buffer), AUDIT_BUFFER(nt->tables.buffer),
        AUDIT_BUFFER(filters), AUDIT_BUFFER(nt->gpu.hits)};
    struct lull_launch launch = {.size = sizeof launch,
                                 .items = {values->outers, divide_up(tile, values->slice)},
                                 .group = {nt->group},
                                 .arguments = arguments,
                                 .argument_count = sizeof arguments / sizeof *arguments,
                                 .amount = values->outers * tile};
    return audit_from_lull(lull_launch(nt->gpu.stream, nt->kernel, &launch));
}

static int launch_long(struct nt_device *nt, uint64_t first, uint64_t count,
                       const struct lull_buffer *filters)
{
    nt->computed += count;
    const struct lull_argument arguments[] = {
        AUDIT_BUFFER(nt->gpu.block.buffer), AUDIT_BUFFER(filters), AUDIT_VALUE(nt->filters.shift),
        AUDIT_BUFFER(nt->gpu.hits),         AUDIT_VALUE(first),    AUDIT_VALUE(count)};
    struct lull_launch launch = {.size = sizeof launch,
                                 .items = {count},
                                 .group = {nt->group},
                                 .arguments = arguments,
                                 .argument_count = sizeof arguments / sizeof *arguments};
    return audit_from_lull(lull_launch(nt->gpu.stream, nt->kernel, &launch));
}

static int launch_range(void *context, uint64_t first, uint64_t count)
{
    struct nt_device *nt = context;
    int status = 0;
    while (count && !status) {
        uint64_t part = MIN(count, nt->stretch - first % nt->stretch);
        const struct lull_buffer *filters = nt->tables.buffer; /* any will do if none is read */
        if (nt->last_step)
            status = filters_for(nt, first, &filters);
        if (!status)
            status = (nt->is_long ? launch_long : launch_short)(nt, first, part, filters);
        first += part;
        count -= part;
    }
    return status;
}

static int search(void *state, const struct audit_search *range, const struct lull_batch *batch,
                  struct audit_effort *effort)
{
    struct nt_device *nt = state;
    nt->block = range->block;
    nt->group = batch->group;
    nt->computed = 0;
    int status = audit_gpu_search(&nt->gpu, range, launch_range, nt);
    effort->computed = nt->computed;
    return status;
}

const struct audit_searcher audit_nt_device = {open_device, close_device, describe, prepare,
                                               search};
