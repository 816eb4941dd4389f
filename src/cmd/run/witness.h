/* Telling a signal that was sent to this process alone from one that the whole job got.
 *
 * The kernel does not say which it was. So a third process, the witness, sits beside this one and
 * the command, in their process group: what it has got too, the command has as well. It is a
 * program of its own, so that `pkill lull` and `pidof lull` do not find it. */
#ifndef LULL_CMD_RUN_WITNESS_H
#define LULL_CMD_RUN_WITNESS_H

#include <signal.h>
#include <stdbool.h>

struct ll_witness {
    pid_t pid; /* 0 if there is none; it has then seen nothing */
    int channel;
};

/* Call with every signal blocked. */
void ll_witness_start(struct ll_witness *witness, char *const command[]);
void ll_witness_end(struct ll_witness *witness);

bool ll_witness_saw(struct ll_witness *witness, const siginfo_t *signal);

/* Before this process stops: has it continued once `child` is no longer stopped. */
void ll_witness_wake_with(const struct ll_witness *witness, pid_t child);

#endif
