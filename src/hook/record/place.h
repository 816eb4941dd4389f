/* Where in the program a thread is: the user's own line of Python, or else return addresses.
 *
 * Finding that out takes many microseconds, so each place is found once and then known by a few
 * words. Lines are looked up outside the program, by whoever reads the place. */
#ifndef LULL_HOOK_RECORD_PLACE_H
#define LULL_HOOK_RECORD_PLACE_H

#include "hook/loader/call.h"

/* Never changed or freed, once it is in the table. */
struct hook_place {
    const struct hook_place *next; /* in its bucket */
    word key;
    const char *text; /* as in board_format.h */
    uint16_t size;
    uint8_t distance; /* of a line of Python from the user's own code */
    uint8_t proofs;
    /* The return addresses that tell it from others with its key. */
    const struct hook_proof {
        const word *at;
        word value;
    } * proof;
};

/* For the function whose arguments start at `stack`, which is running. A runtime may be linked into
 * the program and so look like part of it; then ask for `several` frames. NULL if it is not known.
 * Keeps errno. */
const struct hook_place *hook_place_at(const word *stack, bool several);

/* Call it outside any runtime, as it takes the loader's lock. Only the first call counts. */
void hook_python_look_for(void);

/* Whether this thread runs Python, and no other does. */
bool hook_python_runs_alone(void);

/* ---- Between the parts ---- */

const struct hook_place *hook_place_find(word key);
bool hook_place_has_room(void);
/* Within ll_aside(). Copies `model` with its proofs and text, and returns the copy or NULL. */
const struct hook_place *hook_place_add(const struct hook_place *model);

const struct hook_place *hook_python_place(void);
const struct hook_place *hook_native_place(const word *stack, bool several);

/* The loaded object that holds an address. */
struct hook_module {
    uintptr_t bias;
    bool is_runtime;
    const struct hook_place *name; /* its text is the identity and the path; NULL if it has none */
};
struct hook_module hook_module_at(uintptr_t address);

#endif
