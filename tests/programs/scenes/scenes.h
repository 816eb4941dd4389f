/* What the scene generator asks of a GPU API. Each function returns the API's code. */
#ifndef LULL_TESTS_PROGRAMS_SCENES_H
#define LULL_TESTS_PROGRAMS_SCENES_H

#include <stdbool.h>
#include <stdint.h>

enum { STREAMS = 3, NOT_OFFERED = 9999 };

struct api {
    const char *name;
    void (*open)(void);
    void (*join)(void); /* on a new thread */

    /* Each stream has a cell. Stores `value` there after `length` ns; or, if it is `gated`, as
     * soon as the gate opens, and -1 if the gate stays shut for that long. */
    int (*store)(int stream, int64_t length, int value, bool gated);
    void (*set_gate)(bool open);
    int (*record)(int stream); /* the one event */
    int (*begin_capture)(int mode);
    int (*end_capture)(void);

    /* The blocking calls. One that reads the cell sets `*value`. */
    int waits;
    int (*wait)(int how, int stream, int *value);
    /* Whether that call returns, as a rule, before work that is queued during it. */
    bool (*keeps_to_its_work)(int how);
    int (*settle)(int stream, int *value); /* waits for all, and reads the cell */
};

extern const struct api scenes_cuda, scenes_opencl;

#endif
