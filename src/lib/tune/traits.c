/* The respects in which two points can be alike, and what they promise. */
#include "lib/tune/traits.h"

#include "base/clock.h"
#include "base/error.h"

#include <math.h>
#include <stdlib.h>

/* These figures, and those of the model and the search, were fitted to the spaces that docs/tune.md
 * names for that. */
#define WEIGHT_OF_A_CHOICE .06F    /* a parameter that has its identity as its only trait */
#define WEIGHT_OF_THE_PRODUCT .13F /* of all sizes */
#define WEIGHT_OF_A_PAIR .05F

/* The prior. A switch tends to turn an optimisation on. Sizes that are all small leave the device
 * idle, and sizes that are all large exhaust its registers and caches. */
#define BONUS_OF_A_SWITCH .18F
#define BONUS_OF_A_POWER .22F /* of two, where nearly all other values are not */
#define BONUS_OF_A_SIZE .08F  /* for its largest value */
#define BEST_PRODUCT .45F
#define COST_OF_THE_PRODUCT 5.5F
#define BEST_AREA .5F
#define COST_OF_AN_AREA 1.5F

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

/* The share of the values that are not powers of two. */
static float odd_share(const struct ll_parameter *parameter)
{
    float count = 0;
    for (size_t place = 0; place < parameter->count; place++)
        count += 1 - power_of_two(parameter, place);
    return count / (float)parameter->count;
}

static bool is_amount(const struct ll_parameter *parameter)
{
    return parameter->count > 2 && parameter->kind == LULL_NUMBERS;
}

static bool is_size(const struct ll_parameter *parameter)
{
    return is_amount(parameter) && parameter->values[0] > 0;
}

static bool is_switch(const struct ll_parameter *parameter)
{
    return parameter->count == 2 && parameter->kind == LULL_NUMBERS && parameter->values[0] == 0 &&
           parameter->values[1] == 1;
}

static float logarithm(const struct ll_parameter *parameter, size_t place)
{
    return (float)(log(parameter->values[place]) - log(parameter->values[0]));
}

/* The logarithm of a size's largest value over its smallest; 0 for other parameters. */
static float span_of(const struct ll_parameter *parameter)
{
    return is_size(parameter) ? logarithm(parameter, parameter->count - 1) : 0;
}

static int tabulate(struct ll_trait *trait, const struct ll_parameter *parameter,
                    float (*of)(const struct ll_parameter *parameter, size_t place))
{
    trait->by_place = malloc(parameter->count * sizeof *trait->by_place);
    if (!trait->by_place)
        return ll_fail(ENOMEM, "no memory for the search");
    for (size_t place = 0; place < parameter->count; place++)
        trait->by_place[place] = of(parameter, place);
    return 0;
}

static int add_parameter(struct ll_traits *traits, const struct ll_parameter *parameter, size_t i)
{
    bool amount = is_amount(parameter);
    float odd = odd_share(parameter);
    const struct {
        float (*of)(const struct ll_parameter *parameter, size_t place);
        bool tells_apart; /* the parameter's values, in a way of its own */
        float usual_weight, bonus;
    } kinds[] = {
        {identity, !amount && parameter->count > 1, WEIGHT_OF_A_CHOICE,
         is_switch(parameter) ? BONUS_OF_A_SWITCH : 0},
        {identity, amount, .006F, 0},
        {magnitude, amount, .14F, is_size(parameter) ? BONUS_OF_A_SIZE : 0},
        {power_of_two, amount && odd > 0, .05F, BONUS_OF_A_POWER * sqrtf(odd)},
        {alignment, amount && odd > 0, .11F, 0},
    };
    int status = 0;
    for (size_t k = 0; !status && k < LL_COUNT(kinds); k++) {
        if (!kinds[k].tells_apart)
            continue;
        struct ll_trait *trait = &traits->items[traits->count++];
        *trait = (struct ll_trait){i, NULL, kinds[k].usual_weight, kinds[k].bonus};
        status = tabulate(trait, parameter, kinds[k].of);
    }
    return status;
}

static void add_product(struct ll_traits *traits, const struct lull_space *space,
                        struct ll_product product, float usual_weight)
{
    for (size_t i = product.first; i < product.end; i += product.step)
        product.span += span_of(&space->parameters[traits->sizes[i].parameter]);
    traits->products[traits->product_count++] = product;
    traits->items[traits->count++].usual_weight = usual_weight;
}

/* Sizes tend to be listed as x and y of one thing, such as a block, and then of the next, such as a
 * tile. So each pair makes an area, and a size with the one after the next makes a length. */
static void add_products(struct ll_traits *traits, const struct lull_space *space)
{
    size_t sizes = traits->size_count;
    traits->first_product = traits->count;
    if (sizes > 1)
        add_product(
            traits, space,
            (struct ll_product){0, 1, sizes, .best = BEST_PRODUCT, .cost = COST_OF_THE_PRODUCT},
            WEIGHT_OF_THE_PRODUCT);
    for (size_t i = 0; sizes > 2 && i + 1 < sizes; i += 2)
        add_product(traits, space,
                    (struct ll_product){i, 1, i + 2, .best = BEST_AREA, .cost = COST_OF_AN_AREA},
                    WEIGHT_OF_A_PAIR);
    for (size_t i = 0; i + 2 < sizes; i++)
        add_product(traits, space, (struct ll_product){i, 2, i + 3, .cost = 0}, WEIGHT_OF_A_PAIR);
}

static int add_size(struct ll_traits *traits, const struct ll_parameter *parameter, size_t i)
{
    struct ll_trait *size = &traits->sizes[traits->size_count++];
    size->parameter = i;
    return tabulate(size, parameter, logarithm);
}

int ll_traits_init(struct ll_traits *traits, const struct lull_space *space)
{
    *traits = (struct ll_traits){0};
    int status = 0;
    for (size_t i = 0; !status && i < space->width; i++) {
        status = add_parameter(traits, &space->parameters[i], i);
        if (!status && span_of(&space->parameters[i]) > 0)
            status = add_size(traits, &space->parameters[i], i);
    }
    add_products(traits, space);
    while (traits->count % 4)
        traits->items[traits->count++].usual_weight = 1;
    return status;
}

void ll_traits_free(struct ll_traits *traits)
{
    for (size_t i = 0; i < traits->count; i++)
        free(traits->items[i].by_place);
    for (size_t i = 0; i < traits->size_count; i++)
        free(traits->sizes[i].by_place);
}

static float trait_of(const struct ll_trait *trait, const uint16_t *point)
{
    return trait->by_place ? trait->by_place[point[trait->parameter]] : 0;
}

void ll_traits_of(const struct ll_traits *traits, const uint16_t *point, float *row)
{
    for (size_t i = 0; i < traits->count; i++)
        row[i] = trait_of(&traits->items[i], point);
    for (size_t i = 0; i < traits->product_count; i++) {
        const struct ll_product *product = &traits->products[i];
        float sum = 0;
        for (size_t k = product->first; k < product->end; k += product->step)
            sum += trait_of(&traits->sizes[k], point);
        row[traits->first_product + i] = sum / product->span;
    }
}

float ll_traits_prior(const struct ll_traits *traits, const float *row)
{
    float sum = 0;
    for (size_t i = 0; i < traits->count; i++)
        sum += traits->items[i].bonus * row[i];
    for (size_t i = 0; i < traits->product_count; i++) {
        float excess = row[traits->first_product + i] - traits->products[i].best;
        sum -= traits->products[i].cost * excess * excess;
    }
    return sum;
}
