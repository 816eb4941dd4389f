/* The stand-in CUDA driver's device: streams that run their commands in order, and the loop that
 * waits for them. Whoever looks at a stream brings it up to date. */
#include "cuda_model.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_STREAMS = 1024 };

struct stream {
    struct queued {
        struct command command;
        int64_t submitted;
        struct mark *event;
    } queue[QUEUE_DEPTH];
    uint64_t submitted, done;
    int64_t free_since;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct stream *streams[MOST_STREAMS];
static _Atomic int stream_count;
static _Atomic int64_t spun, turns, idle;

static int64_t read_clock(clockid_t clock)
{
    struct timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec * 1000000000LL + t.tv_nsec;
}

int64_t model_now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void model_work(int64_t length)
{
    for (int64_t end = model_now() + length; model_now() < end;)
        continue;
}

struct stream *model_new_stream(void)
{
    struct stream *stream = calloc(1, sizeof *stream);
    pthread_mutex_lock(&lock);
    if (!stream || stream_count == MOST_STREAMS)
        abort();
    streams[stream_count] = stream;
    stream_count++;
    pthread_mutex_unlock(&lock);
    return stream;
}

static void advance(struct stream *stream)
{
    for (int64_t now = model_now(); stream->done < stream->submitted; stream->done++) {
        const struct queued *next = &stream->queue[stream->done % QUEUE_DEPTH];
        const struct command *command = &next->command;
        int64_t start = stream->free_since > next->submitted ? stream->free_since : next->submitted;
        bool opened = command->gate && *command->gate;
        if (!opened && now < start + command->length)
            return;
        idle += stream->free_since ? start - stream->free_since : 0;
        stream->free_since = opened ? now : start + command->length;
        if (command->from)
            memcpy(command->to, command->from, command->bytes);
        else if (command->to)
            *(int *)command->to = command->gate && !opened ? -1 : command->value;
        if (next->event)
            next->event->time = stream->free_since;
    }
}

bool model_passed(const struct mark *mark)
{
    if (!mark->stream)
        return true;
    pthread_mutex_lock(&lock);
    advance(mark->stream);
    bool passed = mark->stream->done >= mark->count;
    pthread_mutex_unlock(&lock);
    return passed;
}

void model_wait(struct mark mark, bool blocking)
{
    unsigned schedule = blocking ? SCHEDULE_BLOCK : model_schedule();
    bool yields = schedule == SCHEDULE_YIELD && !getenv("STANDIN_NO_TURNS");
    int64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID), yielded = 0;
    for (; !model_passed(&mark); yielded += yields)
        if (schedule == SCHEDULE_BLOCK)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        else if (yields)
            sched_yield();
    spun += read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu;
    turns += yielded;
}

struct mark model_end_of(struct stream *stream)
{
    pthread_mutex_lock(&lock);
    struct mark end = {stream, stream->submitted, 0};
    pthread_mutex_unlock(&lock);
    return end;
}

void model_wait_for_all(void)
{
    int count = stream_count;
    struct mark *ends = calloc(MOST_STREAMS, sizeof *ends);
    if (!ends)
        abort();
    for (int i = 0; i < count; i++)
        ends[i] = model_end_of(streams[i]);
    for (int i = 0; i < count; i++)
        model_wait(ends[i], false);
    free(ends);
}

static struct mark append(struct stream *stream, struct command command, struct mark *event)
{
    pthread_mutex_lock(&lock);
    for (advance(stream); stream->submitted - stream->done == QUEUE_DEPTH;) {
        struct mark room = {stream, stream->done + 1, 0};
        pthread_mutex_unlock(&lock);
        model_wait(room, false);
        pthread_mutex_lock(&lock);
    }
    stream->queue[stream->submitted++ % QUEUE_DEPTH] = (struct queued){command, model_now(), event};
    struct mark after = {stream, stream->submitted, 0};
    if (event)
        *event = after;
    pthread_mutex_unlock(&lock);
    return after;
}

struct mark model_submit(struct stream *stream, struct command command)
{
    return append(stream, command, NULL);
}

void model_record(struct mark *event, struct stream *stream)
{
    append(stream, (struct command){0}, event);
}

struct standin_counts model_counts(void)
{
    return (struct standin_counts){spun, turns, idle, 0};
}
