/* Simulated time: in a test that links this, the clock moves only when the test moves it. */
#ifndef LULL_TESTS_SIMULATED_CLOCK_H
#define LULL_TESTS_SIMULATED_CLOCK_H

#include <stdint.h>

extern int64_t simulated_ns;

#endif
