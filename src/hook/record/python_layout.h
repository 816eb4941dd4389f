/* Where each version of CPython keeps what a place needs, on 64-bit hosts. Its functions for that
 * need the GIL, which a waiting thread has given up. tests/top/test_sites.py holds this
 * against each interpreter that it finds. */
#ifndef LULL_HOOK_RECORD_PYTHON_LAYOUT_H
#define LULL_HOOK_RECORD_PYTHON_LAYOUT_H

#include <stdint.h>

enum {
    PYTHON_FIRST_MINOR = 10,
    PYTHON_TYPE = 8,        /* in any object */
    PYTHON_BASIC_SIZE = 32, /* in a type */
    PYTHON_HASH = 24,       /* in a string */
    PYTHON_PREVIOUS_THREAD = 0,
    PYTHON_NEXT_THREAD = 8,
    PYTHON_FIRST_HIDDEN_OWNER = 3, /* frames with this owner or a later one have no code */
};

/* Offsets in bytes, or -1. */
struct python_layout {
    int16_t frame, frame_within; /* in a thread's state, and in what that points to */
    int16_t code, previous, instruction, owner; /* in a frame */
    int16_t file, name, first_line, code_size;  /* in code; its bytecode follows, except in 3.10 */
};

static const struct python_layout python_layouts[] = {
    {24, -1, 32, 24, 96, -1, 104, 112, 40, 176}, /* 3.10 */
    {56, 8, 32, 48, 56, -1, 112, 120, 72, 184},  /* 3.11 */
    {56, 0, 0, 8, 56, 70, 112, 120, 68, 192},    /* 3.12 */
    {72, -1, 0, 8, 56, 70, 112, 120, 68, 200},   /* 3.13 */
    {72, -1, 0, 8, 56, 74, 112, 120, 68, 208},   /* 3.14 */
    {72, -1, 0, 8, 56, 74, 112, 120, 68, 208},   /* 3.15 */
};

#endif
