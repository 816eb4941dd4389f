/* Describing a space, and asking what it holds. */
#include "lib/tune/space.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int lull_space_create(struct lull_space **space)
{
    *space = calloc(1, sizeof **space);
    return *space ? 0 : ll_fail(ENOMEM, "no memory for a space");
}

void lull_space_destroy(struct lull_space *space)
{
    if (!space)
        return;
    for (size_t i = 0; i < space->width; i++)
        free(space->parameters[i].values);
    ll_point_set_free(&space->listed);
    free(space);
}

int lull_space_add_parameter(struct lull_space *space, enum lull_parameter_kind kind,
                             const double *values, size_t count)
{
    if (space->listed.count)
        return ll_fail(EINVAL, "parameters must be added before points");
    if (space->width == LULL_TUNE_MAX_PARAMETERS)
        return ll_fail(E2BIG, "a space has at most %d parameters", LULL_TUNE_MAX_PARAMETERS);
    if (!count || count > LULL_TUNE_MAX_VALUES)
        return ll_fail(EINVAL, "a parameter has from 1 to %d values, not %zu", LULL_TUNE_MAX_VALUES,
                       count);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return ll_fail(EINVAL, "a parameter's values must be finite");
    double *sorted = malloc(count * sizeof *sorted);
    if (!sorted)
        return ll_fail(ENOMEM, "no memory for a parameter");
    memcpy(sorted, values, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, ll_rising);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (sorted[i] != sorted[kept - 1])
            sorted[kept++] = sorted[i];
    space->parameters[space->width] = (struct ll_parameter){kind, kept, sorted};
    space->listed.width = ++space->width;
    return 0;
}

void lull_space_constrain(struct lull_space *space,
                          int (*allowed)(void *context, const double *point), void *context)
{
    space->allowed = allowed;
    space->context = context;
}

int lull_space_add_point(struct lull_space *space, const double *point)
{
    uint16_t places[LULL_TUNE_MAX_PARAMETERS];
    if (!space->width || !ll_space_places(space, point, places))
        return ll_fail(EINVAL, "a listed point must be made of its parameters' values");
    int added = ll_point_set_add(&space->listed, places);
    return added < 0 ? added : 0;
}

void ll_space_values(const struct lull_space *space, const uint16_t *point, double *values)
{
    for (size_t i = 0; i < space->width; i++)
        values[i] = space->parameters[i].values[point[i]];
}

bool ll_space_places(const struct lull_space *space, const double *values, uint16_t *point)
{
    for (size_t i = 0; i < space->width; i++) {
        const struct ll_parameter *parameter = &space->parameters[i];
        const double *found =
            bsearch(&values[i], parameter->values, parameter->count, sizeof *found, ll_rising);
        if (!found || *found != values[i])
            return false;
        point[i] = (uint16_t)(found - parameter->values);
    }
    return true;
}

bool ll_space_allows(const struct lull_space *space, const uint16_t *point)
{
    if (space->listed.count && ll_point_set_find(&space->listed, point) < 0)
        return false;
    if (!space->allowed)
        return true;
    double values[LULL_TUNE_MAX_PARAMETERS];
    ll_space_values(space, point, values);
    return space->allowed(space->context, values);
}

uint64_t ll_space_identity(const struct lull_space *space)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < space->width; i++) {
        const struct ll_parameter *parameter = &space->parameters[i];
        hash = ll_hash(hash, parameter->count);
        for (size_t k = 0; k < parameter->count; k++) {
            uint64_t bits;
            memcpy(&bits, &parameter->values[k], sizeof bits);
            hash = ll_hash(hash, bits);
        }
    }
    for (size_t i = 0; i < space->listed.count; i++)
        hash += ll_point_hash(0, ll_point_set_at(&space->listed, i), space->width);
    return hash;
}
