/* A set of points that remembers their order. */
#include "lib/tune/point_set.h"

#include "base/error.h"
#include "base/hash.h"

#include <stdlib.h>
#include <string.h>

uint64_t ll_point_hash(uint64_t seed, const uint16_t *point, size_t width)
{
    uint64_t hash = ll_hash(seed, width);
    for (size_t i = 0; i < width; i++)
        hash = ll_hash(hash, point[i]);
    return ll_hash(hash, seed);
}

/* The slot that holds the point, or the empty one where it belongs. */
static uint32_t *slot_of(const struct ll_point_set *points, const uint16_t *point)
{
    size_t mask = 2 * points->capacity - 1, at = ll_point_hash(0, point, points->width) & mask;
    while (points->slots[at] && memcmp(ll_point_set_at(points, points->slots[at] - 1), point,
                                       points->width * sizeof *point) != 0)
        at = (at + 1) & mask;
    return &points->slots[at];
}

static int grow(struct ll_point_set *points)
{
    size_t capacity = points->capacity ? 2 * points->capacity : 256;
    uint16_t *places = reallocarray(points->places, capacity, points->width * sizeof *places);
    if (places)
        points->places = places;
    uint32_t *slots = places && capacity < INT32_MAX ? calloc(2 * capacity, sizeof *slots) : NULL;
    if (!slots)
        return ll_fail(ENOMEM, "no memory for %zu points", capacity);
    free(points->slots);
    points->slots = slots;
    points->capacity = capacity;
    /* The points differ, so there is no need to fetch and compare those that are in the way. */
    for (size_t i = 0, mask = 2 * capacity - 1; i < points->count; i++) {
        size_t at = ll_point_hash(0, ll_point_set_at(points, i), points->width) & mask;
        while (slots[at])
            at = (at + 1) & mask;
        slots[at] = (uint32_t)i + 1;
    }
    return 0;
}

ptrdiff_t ll_point_set_find(const struct ll_point_set *points, const uint16_t *point)
{
    return points->count ? (ptrdiff_t)*slot_of(points, point) - 1 : -1;
}

int ll_point_set_add(struct ll_point_set *points, const uint16_t *point)
{
    int status = points->count == points->capacity ? grow(points) : 0;
    if (status)
        return status;
    uint32_t *slot = slot_of(points, point);
    if (*slot)
        return 0;
    memcpy(points->places + points->count * points->width, point, points->width * sizeof *point);
    *slot = (uint32_t)++points->count;
    return 1;
}

void ll_point_set_free(struct ll_point_set *points)
{
    free(points->places);
    free(points->slots);
    *points = (struct ll_point_set){.width = points->width};
}
