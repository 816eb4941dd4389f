/* The respects in which two points can be alike. A parameter has up to four: which value it has,
 * how large that is, how often it divides by two, and whether it is a power of two. The model
 * learns from the times how much each matters. */
#ifndef LULL_TUNE_TRAITS_H
#define LULL_TUNE_TRAITS_H

#include "tune/space.h"

enum { LL_MAX_TRAITS = 4 * LULL_TUNE_MAX_PARAMETERS };

struct ll_traits {
    size_t count; /* a multiple of 4, for vector units; the spare ones are always 0 */
    struct ll_trait {
        size_t parameter;
        float *by_place; /* a difference of 1 or more means "unrelated"; NULL in a spare */
        float usual_weight;
    } items[LL_MAX_TRAITS];
};

int ll_traits_init(struct ll_traits *traits, const struct lull_space *space);
void ll_traits_free(struct ll_traits *traits);
void ll_traits_of(const struct ll_traits *traits, const uint16_t *point, float *row);

#endif
