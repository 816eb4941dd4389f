/* What the soak's program needs of MPI or OpenSHMEM, and what it gives their steps. */
#ifndef SOAK_LAPS_H
#define SOAK_LAPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

extern int rank, ranks;

/* The next number below `limit`. All ranks draw the same sequence. */
int draw(int limit);

/* One rank sleeps, so that the others wait for anything from microseconds to tens of ms. */
void someone_is_late(void);

/* Fills with values that differ by rank, and whose sum depends on the order of its terms. */
void fill(double *values, int count);

/* Adds to this rank's checksum. The order of the additions does not matter. */
void note(const void *bytes, size_t count);

/* Each library has these. `steps` ends with NULL. */
extern void (*const steps[])(void);
void library_start(bool threads);
uint64_t library_sum(uint64_t mine);
void library_end(void);

#endif
