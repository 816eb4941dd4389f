/* A search's measurements in the cache of results. */
#include "lib/sizing/record.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number is that of the layout below, in the host's byte order. */
#define KIND "batch 1"

struct record {
    uint64_t max_items; /* that memory allowed */
    uint64_t finished;
    struct ll_points points; /* as many as there are */
};

/* Free memory varies a little from start to start. A part in this many is no reason to search. */
enum { WOBBLE = 64 };

static size_t record_bytes(uint64_t count)
{
    return offsetof(struct record, points.at) + count * sizeof(struct ll_point);
}

void ll_sizing_key_make(const struct lull_batch_problem *p, const struct lull_device_info *device,
                        uint64_t kernel, struct lull_cache_key *key)
{
    char *text = NULL;
    if (p->problem &&
        asprintf(&text,
                 "%" PRIu64 " bytes, items %" PRIu64 " to %" PRIu64 ", groups %" PRIu32
                 " or %" PRIu32 " to %" PRIu32 ", launch %" PRId64 ", budget %" PRId64 ": %s",
                 p->item_bytes, p->fixed_items, p->max_items, p->fixed_group, p->min_group,
                 p->max_group, p->max_launch_ns, p->budget_ns, p->problem) < 0)
        text = NULL;
    *key = (struct lull_cache_key){sizeof *key, KIND, device, kernel, text};
}

void ll_sizing_key_free(struct lull_cache_key *key)
{
    free((char *)key->problem);
    key->problem = NULL;
}

static bool is_sound(const struct ll_point *point, const struct ll_batch_space *space)
{
    uint32_t doublings = point->group / space->min_group;
    return point->items >= space->min_items && point->group <= space->max_group && doublings &&
           point->group % space->min_group == 0 && !(doublings & (doublings - 1)) &&
           point->ns >= 0 && point->ns < LL_FOREVER && point->launch_ns >= (point->ns > 0);
}

static bool read_record(const struct lull_cache_key *key, const struct ll_batch_space *space,
                        struct record *record)
{
    void *data;
    size_t bytes;
    if (!key->problem || lull_cache_get(key, &data, &bytes))
        return false;
    memcpy(record, data, ll_fewer(bytes, sizeof *record));
    free(data);
    bool sound =
        record->points.count <= LL_MAX_POINTS && bytes == record_bytes(record->points.count);
    for (uint64_t i = 0; sound && i < record->points.count; i++)
        sound = is_sound(&record->points.at[i], space);
    return sound;
}

/* Lets the batches that are only just too large stand for the largest that fits. */
static void fit_points(const struct ll_points *stored, uint64_t most, struct ll_points *points)
{
    for (uint64_t i = 0; i < stored->count; i++) {
        struct ll_point point = stored->at[i];
        if (point.items > most + most / WOBBLE)
            continue;
        point.items = ll_fewer(point.items, most);
        ll_points_add(points, &point);
    }
}

bool ll_sizing_load(const struct lull_cache_key *key, struct ll_sizing *sizing)
{
    const struct ll_batch_space *space = &sizing->space;
    struct record record = {.finished = false};
    if (!read_record(key, space, &record))
        return false;
    const struct ll_point *choice =
        ll_points_choice(&record.points, ll_points_limit(&record.points, space->max_launch_ns));
    uint64_t now = space->max_items, then = record.max_items;
    bool holds = record.finished && choice && choice->items <= now + now / WOBBLE &&
                 (now <= then + then / WOBBLE || choice->items <= then / 2);
    /* A table that has grown over many searches would leave no room for this one. */
    if (holds || record.points.count <= LL_MAX_POINTS / 3)
        fit_points(&record.points, now, &sizing->points);
    return holds;
}

void ll_sizing_save(const struct lull_cache_key *key, const struct ll_sizing *sizing, bool finished)
{
    struct record record = {sizing->space.max_items, finished, sizing->points};
    if (key->problem && record.points.count)
        lull_cache_put(key, &record, record_bytes(record.points.count));
}
