/* Chooses the size of each launch on a device.
 *
 * Tuning takes a second or so, which short work cannot win back. So a kernel starts on a plain
 * batch, grown until a launch takes long enough, and goes to Lull's sizer once enough work is in
 * sight. */
#ifndef AUDIT_ENGINE_BATCHES_H
#define AUDIT_ENGINE_BATCHES_H

#include "formats/format.h"

enum { AUDIT_LAUNCH_NS = 45000000 };

/* The user's --lws and --gws; 0 leaves the choice to the tuner. */
struct audit_sizes {
    uint32_t group;
    uint64_t items;
};

struct audit_need {
    const struct audit_shape *shape; /* with sizing.run and sizing.context filled in */
    uint64_t block_grains;           /* the most that sizing.run can try */
    double hashes_ahead;             /* of work like this */
};

struct audit_batches;

int audit_batches_create(struct lull_device *device, struct audit_sizes fixed,
                         struct audit_batches **batches);
void audit_batches_destroy(struct audit_batches *batches);

/* The batch is valid until the next call of any of these functions. */
int audit_batches_choose(struct audit_batches *batches, const struct audit_need *need,
                         const struct lull_batch **batch);

/* Tells how long so many candidates took on the last batch. */
void audit_batches_learn(struct audit_batches *batches, uint64_t candidates, int64_t ns);

/* After the last batch ran out of memory: returns whether there is a smaller one to choose. */
bool audit_batches_shrink(struct audit_batches *batches);

int64_t audit_batches_tuning_ns(const struct audit_batches *batches);

/* The next size of a step that should take `goal_ns`, given the last. */
double audit_next_step(double step, int64_t ns, int64_t goal_ns);

#endif
