/* Proving from its machine code that a polling loop does nothing else.
 *
 * Time between polls cannot tell an idle loop from one that works, or that also watches memory or
 * the clock, and sleeping in those is ruinous. So Lull follows the code from the poll's return, as
 * it runs after a miss. If that leads back to the same call, having changed nothing and decided on
 * nothing but the poll's result, the loop is a blocking call in all but name. */
#ifndef LULL_HOOK_WAITING_IDLE_PROOF_H
#define LULL_HOOK_WAITING_IDLE_PROOF_H

#include <stdbool.h>
#include <stdint.h>

/* A poll that has found nothing. */
struct hook_miss {
    const void *function;       /* what the program called */
    const void *caller, *stack; /* where that returns to, and the stack pointer there */
    int result;
    const void *flag; /* an int that it left at 0, or NULL */
    int flag_at;      /* which argument that is */
};

/* It knows a short list of x86-64 instructions. Anything else counts as work. */
bool hook_loop_is_idle(const struct hook_miss *miss);

#endif
