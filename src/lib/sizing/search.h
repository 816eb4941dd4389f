/* The search for a batch and a group together. Its course depends on the measurements alone. */
#ifndef LULL_LIB_SIZING_SEARCH_H
#define LULL_LIB_SIZING_SEARCH_H

#include "lib/sizing/probe.h"

/* Runs the batch that earlier measurements favour. If it no longer runs as it did, forgets them
 * all and gives NULL. */
const struct ll_point *ll_sizing_recheck(struct ll_sizing *sizing);

/* Goes on from the points that are known. The batch that it gives has run in the memory now held.
 * If it gives NULL, lull_error() says why, and sizing->status has the code. */
const struct ll_point *ll_sizing_search(struct ll_sizing *sizing);

/* The least multiple of a choice whose launch takes `least_ns`, within the space's limits; the
 * choice itself if that does not run. Items must need no memory. Check the status. */
struct ll_point ll_sizing_lengthen(struct ll_sizing *sizing, struct ll_point choice,
                                   int64_t least_ns);

#endif
