/* Writes the best circuits as the header that the searchers include. */
#ifndef SBOX_SEARCH_EMIT_H
#define SBOX_SEARCH_EMIT_H

#include "population.h"

#include <stdio.h>

/* Every box must have a circuit for every machine. */
void emit(const struct population *population, FILE *file);

#endif
