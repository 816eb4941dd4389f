/* The search for a batch and a group together. Its course depends on the measurements alone. */
#ifndef LULL_SIZING_SEARCH_H
#define LULL_SIZING_SEARCH_H

#include "sizing/probe.h"

/* Runs the batch that earlier measurements favour. If it no longer runs as it did, forgets them
 * all and gives NULL. */
const struct ll_point *ll_sizing_recheck(struct ll_sizing *sizing);

/* Goes on from the points that are known. The batch that it gives has run in the memory now held.
 * If it gives NULL, lull_error() says why, and sizing->status has the code. */
const struct ll_point *ll_sizing_search(struct ll_sizing *sizing);

#endif
