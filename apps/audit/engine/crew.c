/* The worker threads of one process. */
#include "engine/crew.h"

#include "support/array.h"

#include <lull/wait.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { HIT_ROOM = 1024 };

struct audit_crew {
    struct audit_shelf *shelves[AUDIT_FORMAT_COUNT]; /* by job */
    size_t count, capacity, started;
    struct audit_worker *workers;
    struct audit_turns *turns; /* the first worker on a device or CPU thread has them */
    pthread_t *threads;

    pthread_mutex_t lock;
    pthread_cond_t has_news, has_room;
    bool has_changed, is_closing;
    struct audit_progress *told, *heard;
    size_t hit_count;
    struct audit_hit told_hits[HIT_ROOM], heard_hits[HIT_ROOM];
};

static void tell_hit(void *listener, const struct audit_hit *hit)
{
    struct audit_crew *self = listener;
    pthread_mutex_lock(&self->lock);
    while (self->hit_count == HIT_ROOM && !self->is_closing)
        pthread_cond_wait(&self->has_room, &self->lock);
    if (!self->is_closing)
        self->told_hits[self->hit_count++] = *hit;
    pthread_cond_signal(&self->has_news);
    pthread_mutex_unlock(&self->lock);
}

static void tell_progress(void *listener, const struct audit_worker *worker)
{
    struct audit_crew *self = listener;
    const struct audit_progress *progress = &worker->progress;
    size_t index = (size_t)(worker - self->workers);
    pthread_mutex_lock(&self->lock);
    if (progress->state != self->told[index].state) {
        self->has_changed = true;
        pthread_cond_signal(&self->has_news);
    }
    self->told[index] = *progress;
    pthread_mutex_unlock(&self->lock);
}

static void *work(void *context)
{
    struct audit_worker *worker = context;
    if (worker->peers > 1)
        audit_devices_bind_near(worker->progress.device);
    audit_worker_run(worker);
    return NULL;
}

static int add_workers(struct audit_crew *self, const struct audit_job *job,
                       struct audit_device_choice choice)
{
    struct audit_devices devices;
    struct audit_shelf **shelf = &self->shelves[job->index];
    choice.needs_cpu = !job->table->format->device;
    int status = audit_devices_choose(&choice, &devices);
    if (status ||
        (status = audit_shelf_create(job->space, job->team, job->index, job->start.position,
                                     devices.count, shelf)) ||
        (status = audit_reserve(&self->workers, &self->capacity, self->count + devices.count,
                                sizeof *self->workers)))
        return status;
    for (size_t i = 0; i < devices.count; i++) {
        struct audit_worker *worker = &self->workers[self->count++];
        *worker = (struct audit_worker){
            job,
            *shelf,
            NULL,
            i,
            devices.count * (size_t)audit_team_size(job->team),
            {.job = job->index, .mark = job->start, .reached = job->start.position},
            tell_hit,
            tell_progress,
            self};
        snprintf(worker->progress.device, sizeof worker->progress.device, "%s", devices.ids[i]);
    }
    return 0;
}

/* A job's nth worker on a device takes turns with each other job's nth there. */
static void seat_worker(struct audit_crew *self, size_t index)
{
    struct audit_worker *worker = &self->workers[index];
    worker->turns = &self->turns[index];
    audit_turns_init(worker->turns);
    size_t nth = 0;
    for (const struct audit_worker *other = worker - worker->index; other < worker; other++)
        nth += !strcmp(other->progress.device, worker->progress.device);
    for (const struct audit_worker *other = self->workers; other->job != worker->job; other++)
        if (!strcmp(other->progress.device, worker->progress.device) && !nth--) {
            worker->turns = other->turns;
            return;
        }
}

static int start_workers(struct audit_crew *self)
{
    self->turns = calloc(self->count, sizeof *self->turns);
    self->threads = calloc(self->count, sizeof *self->threads);
    self->told = calloc(self->count, sizeof *self->told);
    self->heard = calloc(self->count, sizeof *self->heard);
    if (!self->turns || !self->threads || !self->told || !self->heard)
        return audit_no_memory();
    for (size_t i = 0; i < self->count; i++) {
        seat_worker(self, i);
        self->told[i] = self->workers[i].progress;
    }
    for (; self->started < self->count; self->started++) {
        int code = pthread_create(&self->threads[self->started], NULL, work,
                                  &self->workers[self->started]);
        if (code)
            return audit_fail(code, "cannot start a thread: %s; try fewer --threads",
                              strerror(code));
    }
    return 0;
}

int audit_crew_start(const struct audit_job *jobs, size_t count, struct audit_device_choice choice,
                     struct audit_crew **crew)
{
    struct audit_crew *self = *crew = calloc(1, sizeof *self);
    if (!self)
        return audit_no_memory();
    pthread_mutex_init(&self->lock, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&self->has_news, &steady);
    pthread_condattr_destroy(&steady);
    pthread_cond_init(&self->has_room, NULL);
    int status = 0;
    for (size_t i = 0; i < count && !status; i++)
        status = jobs[i].is_idle ? 0 : add_workers(self, &jobs[i], choice);
    return status || !self->count ? status : start_workers(self);
}

void audit_crew_destroy(struct audit_crew *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->started; i++)
        *self->workers[i].job->stop = true;
    pthread_mutex_lock(&self->lock);
    self->is_closing = true;
    pthread_cond_broadcast(&self->has_room);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->started; i++)
        pthread_join(self->threads[i], NULL);
    for (size_t job = 0; job < AUDIT_FORMAT_COUNT; job++)
        audit_shelf_destroy(self->shelves[job]);
    free(self->turns);
    free(self->workers);
    free(self->threads);
    free(self->told);
    free(self->heard);
    free(self);
}

void audit_crew_listen(struct audit_crew *self, int64_t timeout_ns, struct audit_crew_news *news)
{
    int64_t until = lull_now() + timeout_ns;
    struct timespec deadline = {until / 1000000000, until % 1000000000};
    pthread_mutex_lock(&self->lock);
    if (timeout_ns > 0 && !self->hit_count && !self->has_changed)
        pthread_cond_timedwait(&self->has_news, &self->lock, &deadline);
    *news = (struct audit_crew_news){self->count, self->hit_count, self->heard, self->heard_hits,
                                     .has_ended = true};
    for (size_t job = 0; job < AUDIT_FORMAT_COUNT; job++)
        news->space_sizes[job] = self->shelves[job] ? audit_shelf_size(self->shelves[job]) : 0;
    memcpy(self->heard, self->told, self->count * sizeof *self->told);
    memcpy(self->heard_hits, self->told_hits, self->hit_count * sizeof *self->told_hits);
    self->hit_count = 0;
    self->has_changed = false;
    pthread_cond_broadcast(&self->has_room);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->count; i++)
        news->has_ended &= self->heard[i].state >= AUDIT_FINISHED;
}
