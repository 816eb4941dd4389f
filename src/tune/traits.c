/* The respects in which two points can be alike. */
#include "tune/traits.h"

#include "core/error.h"

#include <math.h>
#include <stdlib.h>

/* The usual weight of a parameter that has its identity as its only trait. */
#define WEIGHT_OF_A_CHOICE .07F

static float identity(const struct ll_parameter *parameter, size_t place)
{
    (void)parameter;
    return (float)place;
}

/* Halfway between the value's rank and its logarithm, where it has one. */
static float magnitude(const struct ll_parameter *parameter, size_t place)
{
    const double *values = parameter->values;
    size_t last = parameter->count - 1;
    double rank = (double)place / (double)last;
    double span = values[0] > 0 ? log(values[last]) - log(values[0]) : 0;
    return (float)(span > 0 ? (rank + (log(values[place]) - log(values[0])) / span) / 2 : rank);
}

/* 0 for what is not a positive whole number. */
static uint64_t whole(double value)
{
    return value >= 1 && value < 0x1p63 && value == floor(value) ? (uint64_t)value : 0;
}

/* Warps, banks and cache lines make multiples of 2, 4, 8... behave alike. */
static float alignment(const struct ll_parameter *parameter, size_t place)
{
    uint64_t value = whole(parameter->values[place]);
    return value ? (float)__builtin_ctzll(value) / 3 : 0;
}

/* Powers of two divide most problem sizes, and turn divisions into shifts. */
static float power_of_two(const struct ll_parameter *parameter, size_t place)
{
    uint64_t value = whole(parameter->values[place]);
    return (value & (value - 1)) == 0;
}

static bool has_odd_factors(const struct ll_parameter *parameter)
{
    for (size_t place = 0; place < parameter->count; place++)
        if (!power_of_two(parameter, place))
            return true;
    return false;
}

/* How many of the kinds of trait can tell the parameter's values apart in a way of their own. */
static size_t kinds_for(const struct ll_parameter *parameter)
{
    if (parameter->count < 3 || parameter->kind == LULL_LABELS)
        return parameter->count > 1;
    return has_odd_factors(parameter) ? 4 : 2;
}

int ll_traits_init(struct ll_traits *traits, const struct lull_space *space)
{
    static const struct {
        float (*of)(const struct ll_parameter *parameter, size_t place);
        float usual_weight;
    } kinds[] = {{identity, .018F}, {magnitude, .14F}, {power_of_two, .018F}, {alignment, .018F}};
    *traits = (struct ll_traits){0};
    for (size_t i = 0; i < space->width; i++) {
        const struct ll_parameter *parameter = &space->parameters[i];
        size_t count = kinds_for(parameter);
        for (size_t kind = 0; kind < count; kind++) {
            float *by_place = malloc(parameter->count * sizeof *by_place);
            if (!by_place)
                return ll_fail(ENOMEM, "no memory for the search");
            for (size_t place = 0; place < parameter->count; place++)
                by_place[place] = kinds[kind].of(parameter, place);
            float weight = count == 1 ? WEIGHT_OF_A_CHOICE : kinds[kind].usual_weight;
            traits->items[traits->count++] = (struct ll_trait){i, by_place, weight};
        }
    }
    while (traits->count % 4)
        traits->items[traits->count++].usual_weight = 1;
    return 0;
}

void ll_traits_free(struct ll_traits *traits)
{
    for (size_t i = 0; i < traits->count; i++)
        free(traits->items[i].by_place);
}

void ll_traits_of(const struct ll_traits *traits, const uint16_t *point, float *row)
{
    for (size_t i = 0; i < traits->count; i++) {
        const struct ll_trait *trait = &traits->items[i];
        row[i] = trait->by_place ? trait->by_place[point[trait->parameter]] : 0;
    }
}
