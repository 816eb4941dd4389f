/* Lets the formats take turns on one device or CPU thread. */
#include "engine/turns.h"

#include <lull/wait.h>
#include <sys/param.h>

/* Short enough for every format to start in a run of a second, and long beside a thread's wake-up.
 */
#define TURN_NS INT64_C(50000000)

/* A longer turn was spent compiling or tuning, for which a format should not sit out as long. */
#define LONGEST_CHARGE_NS INT64_C(1000000000)

void audit_turns_init(struct audit_turns *self)
{
    *self = (struct audit_turns){.lock = PTHREAD_MUTEX_INITIALIZER,
                                 .has_changed = PTHREAD_COND_INITIALIZER};
}

static bool is_next(const struct audit_turns *self, size_t job)
{
    for (size_t other = 0; other < AUDIT_FORMAT_COUNT; other++)
        if (self->waits[other] && self->used_ns[other] < self->used_ns[job])
            return false;
    return !self->is_taken;
}

static void take(struct audit_turns *self, size_t job)
{
    self->waits[job] = true;
    while (!is_next(self, job))
        pthread_cond_wait(&self->has_changed, &self->lock);
    self->waits[job] = false;
    self->is_taken = true;
    self->taken_ns = lull_now();
}

static void give(struct audit_turns *self, size_t job)
{
    self->used_ns[job] += MIN(lull_now() - self->taken_ns, LONGEST_CHARGE_NS);
    self->is_taken = false;
    pthread_cond_broadcast(&self->has_changed);
}

void audit_turn_take(struct audit_turns *self, size_t job)
{
    pthread_mutex_lock(&self->lock);
    take(self, job);
    pthread_mutex_unlock(&self->lock);
}

void audit_turn_give(struct audit_turns *self, size_t job)
{
    pthread_mutex_lock(&self->lock);
    give(self, job);
    pthread_mutex_unlock(&self->lock);
}

void audit_turn_offer(struct audit_turns *self, size_t job)
{
    if (lull_now() - self->taken_ns < TURN_NS)
        return;
    pthread_mutex_lock(&self->lock);
    give(self, job);
    take(self, job);
    pthread_mutex_unlock(&self->lock);
}
