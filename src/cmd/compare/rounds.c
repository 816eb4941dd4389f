/* The rounds of a comparison: each runs every open variant once, in a new random order. */
#include "cmd/compare/compare.h"

#include "base/clock.h"
#include "base/error.h"
#include "cmd/common/statistics/stats.h"
#include "cmd/compare/variants.h"

#include <lull/lull.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Without --timeout, a run has hung when it takes this many times the longest one so far. */
enum { HANG_FACTOR = 20 };
#define SHORTEST_HANG (60 * LL_S)
#define FIRST_HANG (3600 * LL_S)

static const struct ll_ratio unknown = {1, 0, INFINITY};

int compare_run_once(struct comparison *comparison, const struct variant *variant,
                     char *const command[], const struct metric *metric, struct sample *sample)
{
    char **environment = variant_environment(variant);
    if (!environment)
        return ll_fail(ENOMEM, "could not be started: out of memory");
    int64_t longest = comparison->longest_run;
    int64_t hang = longest ? ll_max(SHORTEST_HANG, HANG_FACTOR * longest) : FIRST_HANG;
    struct sample_request request = {command, environment, metric,
                                     comparison->timeout ? comparison->timeout : hang, NULL};
    int status = sample_take(&request, sample);
    free(environment);
    if (!status)
        comparison->longest_run = ll_max(longest, (int64_t)(sample->wall_s * LL_S));
    return status;
}

/* Fills `order` with the variants that still run, and returns their count: 0 when all is done. */
static int draw_order(const struct comparison *comparison, unsigned short random[3], int *order)
{
    int count = 0;
    for (int i = 0; i < comparison->count; i++) {
        if (comparison->variants[i].settled)
            continue;
        int place = (int)(erand48(random) * (count + 1));
        order[count++] = order[place];
        order[place] = i;
    }
    return count > 1 ? count : 0;
}

/* What a side measured before it failed is no result. */
static void drop(struct comparison *comparison, int index)
{
    snprintf(comparison->variants[index].error, COMPARE_MESSAGE_SIZE, "%s", lull_error());
    for (int i = 0; i < comparison->count; i++) {
        struct variant *variant = &comparison->variants[i];
        if (index == 0 || i == index) {
            variant->settled = true;
            variant->ratio = unknown;
            variant->pairs = 0;
        }
    }
}

static int run_round(struct comparison *comparison, int round, const int *order, int count)
{
    for (int i = 0; i < count && !comparison->variants[0].settled; i++) {
        struct variant *variant = &comparison->variants[order[i]];
        if (comparison->progress)
            comparison->progress(comparison, round, order[i]);
        char *command[] = {"/bin/sh", "-c", "--", (char *)variant->command, NULL};
        struct sample sample;
        int status = compare_run_once(comparison, variant, command, comparison->metric, &sample);
        if (status == -EINTR)
            return status;
        if (status)
            drop(comparison, order[i]);
        else if (round >= 0)
            variant->samples[variant->runs++] = sample;
    }
    return 0;
}

static void update(const struct comparison *comparison, struct variant *variant)
{
    double logs[LL_MOST_PAIRS], sign = comparison->higher_is_better ? -1 : 1;
    for (int i = 0; i < variant->runs; i++)
        logs[i] = sign * log(variant->samples[i].value / comparison->variants[0].samples[i].value);
    variant->pairs = variant->runs;
    variant->ratio = ll_ratio_of(logs, variant->pairs, &comparison->rule);
    variant->settled = ll_ratio_settled(variant->ratio, variant->pairs, &comparison->rule);
}

static int run_rounds(struct comparison *comparison)
{
    uint64_t seed = comparison->seed;
    unsigned short random[3] = {(unsigned short)seed, (unsigned short)(seed >> 16), 0};
    erand48(random); /* the first number from a small seed is small */
    int order[COMPARE_MOST_VARIANTS] = {0};
    for (int round = -comparison->warmups, count; (count = draw_order(comparison, random, order));
         round++) {
        int status = run_round(comparison, round, order, count);
        if (status)
            return status;
        for (int i = 1; round >= 0 && i < comparison->count; i++)
            if (!comparison->variants[i].settled)
                update(comparison, &comparison->variants[i]);
    }
    return 0;
}

int compare_run(struct comparison *comparison)
{
    comparison->rule.risk = COMPARE_RISK / (comparison->count - 1);
    for (int i = 0; i < comparison->count; i++) {
        struct variant *variant = &comparison->variants[i];
        variant->ratio = unknown;
        variant->samples = calloc((size_t)comparison->rule.most, sizeof *variant->samples);
        if (!variant->samples)
            return ll_fail(ENOMEM, "out of memory");
    }
    int status = sample_begin();
    if (status)
        return status;
    status = run_rounds(comparison);
    sample_end();
    return status;
}

void compare_free(struct comparison *comparison)
{
    for (int i = 0; i < comparison->count; i++)
        free(comparison->variants[i].samples);
}

struct sample compare_medians(const struct sample *samples, int count)
{
    double value[LL_MOST_PAIRS], wall[LL_MOST_PAIRS], user[LL_MOST_PAIRS], system[LL_MOST_PAIRS];
    for (int i = 0; i < count; i++) {
        value[i] = samples[i].value;
        wall[i] = samples[i].wall_s;
        user[i] = samples[i].user_s;
        system[i] = samples[i].system_s;
    }
    size_t size = (size_t)count;
    return (struct sample){ll_median(value, size), ll_median(wall, size), ll_median(user, size),
                           ll_median(system, size), ""};
}
