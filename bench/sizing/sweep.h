/* The sizer beside a sweep of up to 40 batch sizes by 5 group sizes. */
#ifndef LULL_BENCH_SIZING_SWEEP_H
#define LULL_BENCH_SIZING_SWEEP_H

#include "work.h"

void compare_with_sweep(struct work *work);

#endif
