/* Making the variants of a comparison from commands and variables. */
#ifndef LULL_CMD_COMPARE_VARIANTS_H
#define LULL_CMD_COMPARE_VARIANTS_H

#include "cmd/compare/compare.h"

/* These return 0 or a negative errno, and keep pointers into their arguments. */
int variants_add_command(struct comparison *comparison, const char *command);

/* Replaces each variant by one for each value in "NAME=A,B", which is cut up in place.
 * The caller keeps the count of calls under COMPARE_MOST_SETTINGS. */
int variants_vary(struct comparison *comparison, char *sweep);

/* Adds a variant that differs from the first in one setting, unless the first has it already. */
int variants_add_setting(struct comparison *comparison, struct setting setting);

/* This process's environment with the variant's settings, in one block to free; or NULL. */
char **variant_environment(const struct variant *variant);

#endif
