/* Makes a first circuit, right but large. */
#ifndef SBOX_SEARCH_CONSTRUCT_H
#define SBOX_SEARCH_CONSTRUCT_H

#include "circuit.h"

void construct(struct circuit *circuit, enum machine machine, int box, uint64_t *random);

#endif
