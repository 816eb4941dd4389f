/* Filling a table of function pointers from a library that is opened at run time. */
#ifndef LULL_DEVICE_SYMBOLS_H
#define LULL_DEVICE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>

struct ll_symbol {
    const char *name;
    void *slot; /* the address of a function pointer */
    bool optional;
};

/* The library stays open for good. Returns -ENODEV, with the loader's reason. */
int ll_symbols_load(const char *library, const struct ll_symbol *symbols, size_t count);

/* The outcome of a set-up that runs once, so that every later caller gets its message. */
struct ll_outcome {
    int status;
    char message[256];
};
void ll_outcome_keep(struct ll_outcome *outcome, int status);
int ll_outcome_repeat(const struct ll_outcome *outcome);

#endif
