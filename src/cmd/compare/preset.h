/* The settings worth trying for each MPI. */
#ifndef LULL_CMD_COMPARE_PRESET_H
#define LULL_CMD_COMPARE_PRESET_H

#include "cmd/compare/compare.h"

/* Adds a variant for each setting of the MPI that the one command launches: the first mpiexec or
 * mpirun in it, or else the one on the path. Returns 0 or a negative errno. */
int preset_add_mpi(struct comparison *comparison);

#endif
