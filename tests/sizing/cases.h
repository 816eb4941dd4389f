/* The devices and problems that the sizer's tests start from, and how a result is judged. */
#ifndef LULL_TESTS_SIZING_CASES_H
#define LULL_TESTS_SIZING_CASES_H

#include "base/clock.h"
#include "simulated_device.h"
#include "unit.h"

#include <errno.h>

/* Memory-hard work: each item has a group to itself. */
struct lull_device memory_hard(uint64_t item_bytes);

/* Arithmetic with no memory: each item is a thread. */
struct lull_device arithmetic(void);

struct lull_batch_problem problem_for(struct lull_device *device);

struct outcome {
    uint64_t items;
    uint32_t group, buffers;
    uint64_t held_bytes;
    struct lull_sizer_report report;
};

struct outcome outcome_of(const struct lull_sizer *sizer, const struct lull_device *device);

/* Makes a sizer, which must succeed, and destroys it. */
struct outcome size(const struct lull_batch_problem *problem);

/* The same, but it must fail with this code and say this. */
void assert_refused(const struct lull_batch_problem *problem, int code, const char *reason);

/* The outcome's true rate, as a share of the best of all batches up to `most` items. */
double share_of_best(const struct lull_batch_problem *problem, struct outcome outcome,
                     uint64_t most);

#endif
