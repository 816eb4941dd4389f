/* Sorting numbers, and things by a number. */
#ifndef LULL_BASE_ORDER_H
#define LULL_BASE_ORDER_H

#include <stddef.h>

struct ll_ranked {
    double key;
    size_t index;
};

/* For qsort(), on doubles. */
static inline int ll_rising(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* For qsort(), on struct ll_ranked. Ties keep the order of the indexes on every libc. */
static inline int ll_by_key(const void *left, const void *right)
{
    const struct ll_ranked *a = left, *b = right;
    int order = ll_rising(&a->key, &b->key);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

#endif
