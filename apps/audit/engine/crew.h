/* The worker threads of one process, as its main thread sees them. */
#ifndef AUDIT_ENGINE_CREW_H
#define AUDIT_ENGINE_CREW_H

#include "engine/devices.h"
#include "engine/worker.h"

struct audit_crew;

struct audit_crew_news {
    size_t worker_count, hit_count;
    const struct audit_progress *workers; /* none is past a hit that has not been given */
    const struct audit_hit *hits;
    bool has_ended;
    double space_sizes[AUDIT_FORMAT_COUNT]; /* by job */
};

/* Gives each job that is not idle a worker on each device. Destroy the crew even after a failure.
 */
int audit_crew_start(const struct audit_job *jobs, size_t count, struct audit_device_choice choice,
                     struct audit_crew **crew);

/* Stops the workers and waits for them. */
void audit_crew_destroy(struct audit_crew *crew);

/* Waits for a hit or a change of state, up to the timeout. The news is valid until the next call.
 */
void audit_crew_listen(struct audit_crew *crew, int64_t timeout_ns, struct audit_crew_news *news);

#endif
