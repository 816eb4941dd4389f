/* The space that a search moves in. */
#ifndef LULL_LIB_TUNE_SPACE_H
#define LULL_LIB_TUNE_SPACE_H

#include "lib/tune/point_set.h"

#include <lull/tune.h>
#include <stdbool.h>

struct ll_parameter {
    enum lull_parameter_kind kind;
    size_t count;
    double *values; /* rising */
};

struct lull_space {
    size_t width;
    struct ll_parameter parameters[LULL_TUNE_MAX_PARAMETERS];
    struct ll_point_set listed;
    int (*allowed)(void *context, const double *point);
    void *context;
};

void ll_space_values(const struct lull_space *space, const uint16_t *point, double *values);

/* Returns false if a value is not one of its parameter's. */
bool ll_space_places(const struct lull_space *space, const double *values, uint16_t *point);

bool ll_space_allows(const struct lull_space *space, const uint16_t *point);

/* Tells spaces apart by their values and listed points. */
uint64_t ll_space_identity(const struct lull_space *space);

/* How many points are allowed. */
struct ll_space_size {
    double points;
    bool estimated; /* from the share of a sample that was allowed */
};

/* Fills `deck` with allowed points in random order: all of a small space, a sample of a large one.
 */
int ll_space_shuffle(const struct lull_space *space, uint64_t seed, struct ll_point_set *deck,
                     struct ll_space_size *size);

#endif
