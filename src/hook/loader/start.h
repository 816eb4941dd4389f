/* All that the preloaded library does in a process that uses no runtime, and what that notes.
 *
 * Each page that is touched costs such a process about 1%, and binding the library's imports 5%.
 * So start-up calls nothing in libc, and the imports are bound when a runtime is first used. */
#ifndef LULL_HOOK_LOADER_START_H
#define LULL_HOOK_LOADER_START_H

#include "base/descriptor.h"

/* For a variable that starts as an address, or that start-up, exit or every yield touches. They
 * share a page. */
#define HOOK_WARM __attribute__((section(".lull.warm")))

struct hook_start {
    struct ll_file_identity errors; /* standard error, which the program may replace */
    int objects;                    /* that were loaded */
};
extern struct hook_start hook_start;

#endif
