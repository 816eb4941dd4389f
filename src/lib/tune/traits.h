/* The respects in which two points can be alike. A parameter has up to four: which value it has,
 * how large that is, how often it divides by two, and whether it is a power of two. A point has
 * more: products of its sizes. The model learns from the times how much each matters. */
#ifndef LULL_LIB_TUNE_TRAITS_H
#define LULL_LIB_TUNE_TRAITS_H

#include "lib/tune/space.h"

enum {
    LL_MAX_PRODUCTS = 3 * LULL_TUNE_MAX_PARAMETERS / 2,
    LL_MAX_TRAITS = 4 * LULL_TUNE_MAX_PARAMETERS + LL_MAX_PRODUCTS,
};

struct ll_traits {
    size_t count; /* a multiple of 4, for vector units; the spare ones are always 0 */
    struct ll_trait {
        size_t parameter;
        float *by_place; /* a difference of 1 or more means "unrelated"; NULL in the rest */
        float usual_weight;
        float bonus; /* its part in the prior */
    } items[LL_MAX_TRAITS];

    /* Products follow the parameters' traits. Each sums logarithms of sizes, and runs from 0 to 1.
     */
    size_t size_count, first_product, product_count;
    struct ll_trait sizes[LULL_TUNE_MAX_PARAMETERS];
    struct ll_product {
        size_t first, step, end; /* of its factors, in `sizes` */
        float span;
        float best, cost; /* its part in the prior, by the square of its distance from the best */
    } products[LL_MAX_PRODUCTS];
};

int ll_traits_init(struct ll_traits *traits, const struct lull_space *space);
void ll_traits_free(struct ll_traits *traits);
void ll_traits_of(const struct ll_traits *traits, const uint16_t *point, float *row);

/* How good a point with these traits tends to be, in the units of a score, before any is timed. */
float ll_traits_prior(const struct ll_traits *traits, const float *row);

#endif
