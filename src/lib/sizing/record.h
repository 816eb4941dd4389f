/* A search's measurements in the cache of results, so that the next start reuses or resumes it. */
#ifndef LULL_LIB_SIZING_RECORD_H
#define LULL_LIB_SIZING_RECORD_H

#include "lib/sizing/probe.h"

#include <lull/cache.h>

/* A key whose `problem` is NULL stands for no cache. Failures here cost time and nothing else. */
void ll_sizing_key_make(const struct lull_batch_problem *problem,
                        const struct lull_device_info *device, uint64_t kernel,
                        struct lull_cache_key *key);
void ll_sizing_key_free(struct lull_cache_key *key);

/* Takes the stored points that fit the space. Says whether they are those of a finished search
 * whose answer holds for the memory that is free now. */
bool ll_sizing_load(const struct lull_cache_key *key, struct ll_sizing *sizing);

void ll_sizing_save(const struct lull_cache_key *key, const struct ll_sizing *sizing,
                    bool finished);

#endif
