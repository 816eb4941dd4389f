/* From a return address to lines of source, by a module's debug information. */
#ifndef LULL_CMD_COMMON_EXPLAIN_LINES_H
#define LULL_CMD_COMMON_EXPLAIN_LINES_H

#include <stdbool.h>
#include <stdint.h>

/* The texts are libdw's, and last. */
struct ll_line {
    const char *file, *function; /* `function` may be mangled, or NULL */
    int number;
};

enum { LL_MOST_INLINED = 64 };
struct ll_lines {
    int count;
    struct ll_line line[LL_MOST_INLINED]; /* the call, then the calls that were inlined around it */
};

/* Of the call that returns to `address`. If that one is to a function which ends by jumping to
 * `call`, and so is no longer on the stack, they are of the jump. */
struct ll_lines ll_lines_at(void *module, uint64_t address, const char *call);

#endif
