/* What /proc says of a process. */
#ifndef LULL_CMD_TOP_PROC_H
#define LULL_CMD_TOP_PROC_H

#include <stdbool.h>
#include <stdint.h>

struct top_proc {
    char name[32], state; /* `state` is 0 if there is no such process */
    int parent;
    int64_t cpu, age;
};
struct top_proc top_proc_read(int pid);

bool top_proc_descends(int pid, int ancestor);

#endif
