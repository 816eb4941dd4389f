/* One step of the random walk over right circuits. */
#ifndef SBOX_SEARCH_REWRITE_H
#define SBOX_SEARCH_REWRITE_H

#include "circuit.h"

/* Makes one node anew, from none, one or two gates, adding at most `growth` in all.
 * Returns false if it found no way. */
bool rewrite(const struct circuit *from, struct circuit *to, int growth, uint64_t *random);

#endif
