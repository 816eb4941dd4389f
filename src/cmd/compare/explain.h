/* Profiling both sides of a comparison, to name the calls behind the gap. */
#ifndef LULL_CMD_COMPARE_EXPLAIN_H
#define LULL_CMD_COMPARE_EXPLAIN_H

#include "cmd/compare/compare.h"

/* Fills in the variants' `changes`: for the only pair, or else for each that is faster or slower.
 * The profiles stay in `folder`, as 1, 2, ...; if it is NULL they are removed.
 * Returns 0 or a negative errno. */
int explain_gaps(struct comparison *comparison, const char *folder);

/* Makes the folder, which must be new or empty. Returns 0 or a negative errno. */
int explain_prepare_folder(const char *folder);

#endif
