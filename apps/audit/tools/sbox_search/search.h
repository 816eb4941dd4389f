/* Improves a population, on several threads. */
#ifndef SBOX_SEARCH_SEARCH_H
#define SBOX_SEARCH_SEARCH_H

#include "population.h"

enum { MAX_THREADS = 256 };

void search(struct population *population, enum machine machine, int seconds, int threads);

#endif
