/* The worker threads of one process. */
#include "engine/crew.h"

#include <lull/wait.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { HIT_ROOM = 1024 };

struct audit_crew {
    const struct audit_job *job;
    struct audit_shelf *shelf;
    size_t count, started;
    struct audit_worker *workers;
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

static void tell_progress(void *listener, size_t index, const struct audit_progress *progress)
{
    struct audit_crew *self = listener;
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

static int start_worker(struct audit_crew *self, size_t index, const char *device)
{
    size_t peers = self->count * (size_t)audit_team_size(self->job->team);
    struct audit_worker *worker = &self->workers[index];
    *worker =
        (struct audit_worker){self->job, self->shelf,   index, peers, {.mark = self->job->start},
                              tell_hit,  tell_progress, self};
    snprintf(worker->progress.device, sizeof worker->progress.device, "%s", device);
    self->told[index] = worker->progress;
    int code = pthread_create(&self->threads[index], NULL, work, worker);
    if (code)
        return audit_fail(code, "cannot start a thread: %s; try fewer --threads", strerror(code));
    self->started++;
    return 0;
}

int audit_crew_start(const struct audit_job *job, struct audit_space *space,
                     const struct audit_devices *devices, struct audit_crew **crew)
{
    struct audit_crew *self = *crew = calloc(1, sizeof *self);
    if (!self)
        return audit_no_memory();
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->has_news, NULL);
    pthread_cond_init(&self->has_room, NULL);
    self->job = job;
    self->count = devices->count;
    self->workers = calloc(self->count, sizeof *self->workers);
    self->threads = calloc(self->count, sizeof *self->threads);
    self->told = calloc(self->count, sizeof *self->told);
    self->heard = calloc(self->count, sizeof *self->heard);
    if (!self->workers || !self->threads || !self->told || !self->heard)
        return audit_no_memory();
    int status =
        audit_shelf_create(space, job->team, job->start.position, self->count, &self->shelf);
    for (size_t i = 0; i < self->count && !status; i++)
        status = start_worker(self, i, devices->ids[i]);
    return status;
}

void audit_crew_destroy(struct audit_crew *self)
{
    if (!self)
        return;
    *self->job->stop = true;
    pthread_mutex_lock(&self->lock);
    self->is_closing = true;
    pthread_cond_broadcast(&self->has_room);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->started; i++)
        pthread_join(self->threads[i], NULL);
    audit_shelf_destroy(self->shelf);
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
        pthread_cond_clockwait(&self->has_news, &self->lock, CLOCK_MONOTONIC, &deadline);
    *news = (struct audit_crew_news){self->count, self->hit_count,
                                     self->heard, self->heard_hits,
                                     true,        audit_shelf_size(self->shelf)};
    memcpy(self->heard, self->told, self->count * sizeof *self->told);
    memcpy(self->heard_hits, self->told_hits, self->hit_count * sizeof *self->told_hits);
    self->hit_count = 0;
    self->has_changed = false;
    pthread_cond_broadcast(&self->has_room);
    pthread_mutex_unlock(&self->lock);
    for (size_t i = 0; i < self->count; i++)
        news->has_ended &= self->heard[i].state >= AUDIT_FINISHED;
}
