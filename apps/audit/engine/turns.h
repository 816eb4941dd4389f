/* Lets the formats take turns on one device or CPU thread. Each has a worker of its own there,
 * which keeps its state between turns, so a change of turn costs no work. */
#ifndef AUDIT_ENGINE_TURNS_H
#define AUDIT_ENGINE_TURNS_H

#include "formats/registry.h"

#include <pthread.h>

struct audit_turns {
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    bool is_taken, waits[AUDIT_FORMAT_COUNT];
    int64_t taken_ns, used_ns[AUDIT_FORMAT_COUNT];
};

void audit_turns_init(struct audit_turns *turns);

/* Of the jobs that wait, the one that has had the least time comes next. */
void audit_turn_take(struct audit_turns *turns, size_t job);
void audit_turn_give(struct audit_turns *turns, size_t job);

/* Waits for another turn if this one has lasted long enough. Quick otherwise. */
void audit_turn_offer(struct audit_turns *turns, size_t job);

#endif
