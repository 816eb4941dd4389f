/* The public sizer: joins the search to a real device, the caller's work and the cache. */
#include "base/clock.h"
#include "base/kept.h"
#include "base/sized.h"
#include "lib/sizing/pool.h"
#include "lib/sizing/record.h"
#include "lib/sizing/search.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The most measuring that a killed process loses, beyond the run in progress. */
#define SAVE_EVERY (100 * LL_MS)

struct lull_sizer {
    struct lull_batch_problem problem;
    struct lull_device_info device;
    struct lull_kernel_info kernel;
    struct lull_cache_key key;
    struct ll_pool pool;
    struct ll_sizing sizing;
    struct lull_batch batch;
    struct lull_sizer_report report;
    int64_t saved;
};

static int run(void *context, struct ll_point *point)
{
    struct lull_sizer *sizer = context;
    int status = ll_pool_reserve(&sizer->pool, point->items);
    if (status)
        return status;
    struct lull_batch batch = ll_pool_batch(&sizer->pool, point->items, point->group);
    ll_clear_error();
    int64_t longest = 0, start = ll_now();
    status = sizer->problem.run(sizer->problem.context, &batch, &longest);
    point->ns = ll_max(ll_now() - start, 1);
    point->launch_ns = longest > 0 ? longest : point->ns;
    sizer->report.runs++;
    if (!status)
        return 0;
    sizer->report.failed_runs++;
    return ll_fail(abs(status), "the work failed on %" PRIu64 " items in groups of %" PRIu32 ": %s",
                   batch.items, batch.group, *lull_error() ? lull_error() : strerror(abs(status)));
}

static void release(void *context)
{
    ll_pool_release(&((struct lull_sizer *)context)->pool);
}

/* Keeps this thread's message, which may be about a run that failed. */
static void save(struct lull_sizer *sizer, bool finished)
{
    char message[LL_MESSAGE_BYTES];
    snprintf(message, sizeof message, "%s", lull_error());
    ll_sizing_save(&sizer->key, &sizer->sizing, finished);
    ll_record_error(0, "%s", message);
    sizer->saved = ll_now();
}

static void progress(void *context)
{
    struct lull_sizer *sizer = context;
    if (ll_now() - sizer->saved >= SAVE_EVERY)
        save(sizer, false);
}

static int64_t now(void *context)
{
    (void)context;
    return ll_now();
}

static const struct ll_sizing_ops device_ops = {run, release, progress, now};

/* Sets out the space for the memory that is free now. The pool must be empty. */
static int begin(struct lull_sizer *sizer)
{
    struct ll_sizing *sizing = &sizer->sizing;
    *sizing = (struct ll_sizing){&device_ops, sizer, .points = sizing->points, .started = ll_now()};
    sizer->saved = sizing->started;
    sizer->report = (struct lull_sizer_report){.origin = LULL_SIZER_RESUMED};
    sizer->batch = ll_pool_batch(&sizer->pool, 0, 0);
    uint64_t free_bytes = 0;
    int status =
        sizer->problem.item_bytes ? lull_device_free_bytes(sizer->pool.device, &free_bytes) : 0;
    if (!status)
        status = ll_batch_space_make(&sizer->problem, &sizer->device, sizer->kernel.max_group,
                                     free_bytes, &sizing->space);
    sizer->pool.items_per_buffer = sizing->space.items_per_buffer;
    return status;
}

static int finish(struct lull_sizer *sizer, const struct ll_point *found)
{
    struct ll_sizing *sizing = &sizer->sizing;
    if (!found) {
        ll_pool_release(&sizer->pool);
        return sizing->status;
    }
    int64_t least_ns = sizer->problem.item_bytes ? 0 : sizer->problem.min_launch_ns;
    bool over_limit =
        sizer->problem.max_launch_ns && found->launch_ns > sizer->problem.max_launch_ns;
    struct ll_point choice = ll_sizing_lengthen(sizing, *found, least_ns);
    if (sizing->status)
        return sizing->status;
    struct lull_sizer_report *report = &sizer->report;
    report->items_per_s = ll_point_rate(&choice) * LL_S;
    report->batch_ns = choice.ns;
    report->launch_ns = choice.launch_ns;
    report->search_ns = ll_now() - sizing->started;
    report->most_items = sizing->space.max_items;
    report->cut_short = sizing->cut_short;
    report->over_limit = over_limit;
    sizer->batch = ll_pool_batch(&sizer->pool, choice.items, choice.group);
    return 0;
}

static int find_batch(struct lull_sizer *sizer)
{
    struct ll_sizing *sizing = &sizer->sizing;
    bool holds = ll_sizing_load(&sizer->key, sizing);
    const struct ll_point *choice = ll_sizing_recheck(sizing);
    sizer->report.origin = !choice ? LULL_SIZER_SEARCHED
                           : holds ? LULL_SIZER_CACHED
                                   : LULL_SIZER_RESUMED;
    if (!sizing->status && sizer->report.origin != LULL_SIZER_CACHED) {
        choice = ll_sizing_search(sizing);
        save(sizer, choice != NULL);
    }
    return finish(sizer, choice);
}

static int describe(struct lull_sizer *sizer, struct lull_device *device,
                    const struct lull_batch_problem *given)
{
    struct lull_batch_problem *problem = &sizer->problem;
    int status = ll_sized_read(problem, sizeof *problem, given, "lull_batch_problem");
    if (status)
        return status;
    if (!device || !problem->run)
        return ll_fail(EINVAL, "lull_sizer_create needs a device, and a function to run");
    sizer->pool = (struct ll_pool){.device = device, .item_bytes = problem->item_bytes};
    sizer->device.size = sizeof sizer->device;
    sizer->kernel.size = sizeof sizer->kernel;
    status = lull_device_describe(device, &sizer->device);
    return status || !problem->kernel ? status
                                      : lull_kernel_describe(problem->kernel, &sizer->kernel);
}

int lull_sizer_create(struct lull_device *device, const struct lull_batch_problem *problem,
                      struct lull_sizer **made)
{
    if (!made)
        return ll_fail(EINVAL, "lull_sizer_create needs a place for the sizer");
    *made = NULL;
    struct lull_sizer *sizer = calloc(1, sizeof *sizer);
    if (!sizer)
        return ll_fail(ENOMEM, "no memory for a sizer");
    int status = describe(sizer, device, problem);
    if (!status)
        status = begin(sizer);
    if (!status) {
        ll_sizing_key_make(&sizer->problem, &sizer->device, sizer->kernel.identity, &sizer->key);
        status = find_batch(sizer);
        /* What a shrink finds holds only while memory is short, so it is not cached. */
        ll_sizing_key_free(&sizer->key);
    }
    if (status)
        lull_sizer_destroy(sizer);
    else
        *made = sizer;
    return status;
}

void lull_sizer_destroy(struct lull_sizer *sizer)
{
    if (sizer)
        ll_pool_release(&sizer->pool);
    free(sizer);
}

const struct lull_batch *lull_sizer_batch(const struct lull_sizer *sizer)
{
    return &sizer->batch;
}

int lull_sizer_describe(const struct lull_sizer *sizer, struct lull_sizer_report *report)
{
    return ll_sized_write(report, &sizer->report, sizeof *report, "lull_sizer_report");
}

int lull_sizer_shrink(struct lull_sizer *sizer)
{
    struct ll_sizing *sizing = &sizer->sizing;
    uint64_t items = sizer->batch.items;
    if (sizer->problem.fixed_items)
        return ll_fail(ENOMEM,
                       "the device has no memory left for the fixed batch of %" PRIu64
                       "; choose a smaller one, or none",
                       items);
    if (items <= 1)
        return ll_fail(ENOMEM, "the device has no memory left for even one item");
    ll_pool_release(&sizer->pool);
    int status = begin(sizer);
    if (status)
        return status;
    /* The driver may not show the loss, so the batch falls by an eighth at least. */
    sizing->space.max_items = ll_fewer(sizing->space.max_items, items - (items + 7) / 8);
    ll_points_cut(&sizing->points,
                  sizing->points.count > LL_MAX_POINTS / 3 ? 0 : sizing->space.max_items);
    return finish(sizer, ll_sizing_search(sizing));
}
