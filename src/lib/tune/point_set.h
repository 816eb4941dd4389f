/* A set of points that remembers their order. A point is each parameter's place in its values. */
#ifndef LULL_LIB_TUNE_POINT_SET_H
#define LULL_LIB_TUNE_POINT_SET_H

#include <stddef.h>
#include <stdint.h>

/* Start from {.width = parameters}. */
struct ll_point_set {
    size_t width, count, capacity;
    uint16_t *places;
    uint32_t *slots; /* twice the capacity; a point's index plus 1, or 0 */
};

static inline const uint16_t *ll_point_set_at(const struct ll_point_set *points, size_t index)
{
    return points->places + index * points->width;
}

uint64_t ll_point_hash(uint64_t seed, const uint16_t *point, size_t width);

/* The point's index, or -1. */
ptrdiff_t ll_point_set_find(const struct ll_point_set *points, const uint16_t *point);

/* Returns 1 if the point is new, 0 if it was there, or -ENOMEM. */
int ll_point_set_add(struct ll_point_set *points, const uint16_t *point);

/* Leaves an empty set of the same width. */
void ll_point_set_free(struct ll_point_set *points);

#endif
