/* What the operating system knows of this process, put into its profile. */
#ifndef LULL_HOOK_RECORD_USAGE_H
#define LULL_HOOK_RECORD_USAGE_H

#include "engine/profile_format.h"

/* Starts the clock, and records the command, the host and the variables that bear on speed. */
void ll_usage_start(struct profile_header *header);

/* Nanoseconds since then. */
int64_t ll_usage_age(void);

void ll_usage_update(struct profile_header *header);

/* Since the calling thread began. `runnable` is time spent waiting for a core. */
struct ll_thread_usage {
    int64_t runnable, migrations;
};
struct ll_thread_usage ll_usage_of_thread(void);

/* Records which MPI, network and GPU libraries are loaded. */
void ll_usage_note_libraries(void);

#endif
