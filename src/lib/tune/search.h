/* Which point to try next: a pure function of the space, the seed and the times so far. */
#ifndef LULL_LIB_TUNE_SEARCH_H
#define LULL_LIB_TUNE_SEARCH_H

#include "lib/tune/space.h"

struct ll_search;

/* The space must outlive the search. */
int ll_search_create(const struct lull_space *space, uint64_t seed, struct ll_search **search,
                     struct ll_space_size *size);
void ll_search_destroy(struct ll_search *search);

/* Returns 1 with an allowed point that has no time yet, 0 if none is left, or -ENOMEM. */
int ll_search_ask(struct ll_search *search, uint16_t *point);

/* The point need not have been asked for. A failure has the time INFINITY. */
int ll_search_tell(struct ll_search *search, const uint16_t *point, double time);

#endif
