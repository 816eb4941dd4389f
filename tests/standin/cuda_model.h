/* What the parts of the stand-in CUDA driver share. Device memory is host memory. */
#ifndef LULL_TESTS_STANDIN_CUDA_MODEL_H
#define LULL_TESTS_STANDIN_CUDA_MODEL_H

#include "cuda_driver.h"

#include <stdbool.h>

/* It runs for `length`, or until `*gate` is set if that is sooner. Then it copies `bytes` from
 * `from` to `to`; or without `from` stores `value` there, which is -1 if the gate stayed shut. */
struct command {
    int64_t length;
    const _Atomic int *gate;
    void *to;
    const void *from;
    size_t bytes;
    int value;
};

struct stream;

/* A point in a stream's order, and when the stream passed it. */
struct mark {
    struct stream *stream;
    uint64_t count;
    int64_t time;
};

int64_t model_now(void);
void model_work(int64_t length);

struct stream *model_new_stream(void);

/* Waits for room in the queue, if need be. Returns the point after the command. */
struct mark model_submit(struct stream *stream, struct command command);
struct mark model_end_of(struct stream *stream);

/* Moves `event` to the end of the stream. */
void model_record(struct mark *event, struct stream *stream);

bool model_passed(const struct mark *mark);

/* These wait as the current context's flags say, for nothing that is submitted later. */
void model_wait(struct mark mark, bool blocking);
void model_wait_for_all(void);

struct standin_counts model_counts(void);

unsigned model_schedule(void);

#endif
