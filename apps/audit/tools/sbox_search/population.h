/* The search's whole state, and the text file that keeps it between runs. */
#ifndef SBOX_SEARCH_POPULATION_H
#define SBOX_SEARCH_POPULATION_H

#include "circuit.h"

enum { WALKERS = 6 };

/* A circuit with a count of 0 is not made yet. */
struct population {
    struct circuit walkers[MACHINES][BOXES][WALKERS];
};

/* NULL if there is none. */
const struct circuit *population_best(const struct population *population, enum machine machine,
                                      int box);

/* Both print the cause of a failure. Reading offers each of the file's circuits. */
bool population_read(struct population *population, const char *path);
bool population_write(const struct population *population, const char *path);

#endif
