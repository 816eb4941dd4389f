/* The state of a search for a batch, and the measuring of one batch within it. It reaches the
 * device and the clock only through a table of operations. */
#ifndef LULL_LIB_SIZING_PROBE_H
#define LULL_LIB_SIZING_PROBE_H

#include "lib/sizing/points.h"
#include "lib/sizing/space.h"

struct ll_sizing_ops {
    /* Gets memory for the point's batch, does the work once, and fills in the times. */
    int (*run)(void *context, struct ll_point *point);
    /* Frees all the memory. */
    void (*release)(void *context);
    /* Says that there is a new measurement. */
    void (*progress)(void *context);
    int64_t (*now)(void *context);
};

struct ll_sizing {
    const struct ll_sizing_ops *ops;
    void *context;
    struct ll_batch_space space; /* its max_items falls when memory runs out */
    struct ll_points points;
    int64_t started;
    uint64_t no_memory_at; /* the least batch that did not fit, or 0 */
    uint64_t held_items;   /* the largest batch that ran since the memory was freed */
    uint64_t warm_groups;  /* a bit for each group that has run */
    int status;            /* an error that ends the search */
    bool cut_short;
};

/* Measures a batch, again if it is known. Gives NULL if it did not run; points may then move. */
const struct ll_point *ll_probe(struct ll_sizing *sizing, uint64_t items, uint32_t group);

/* The same for the batch that is to be used: if it ran, its memory is kept however slow it was. */
const struct ll_point *ll_probe_to_keep(struct ll_sizing *sizing, uint64_t items, uint32_t group);

/* Fills in the times of a batch without adding them to the points. Says whether it ran. */
bool ll_probe_apart(struct ll_sizing *sizing, struct ll_point *round);

void ll_probe_release(struct ll_sizing *sizing);

/* Whether the budget has room for a run of this length. Notes it if not. */
bool ll_probe_affords(struct ll_sizing *sizing, int64_t ns);

/* The limit in force on a launch. */
int64_t ll_probe_limit(const struct ll_sizing *sizing);

#endif
