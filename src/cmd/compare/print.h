/* The forms in which `lull compare` gives its results. */
#ifndef LULL_CMD_COMPARE_PRINT_H
#define LULL_CMD_COMPARE_PRINT_H

#include "cmd/compare/compare.h"

#include <stdio.h>

void cli_compare_text(const struct comparison *comparison);
void cli_compare_markdown(const struct comparison *comparison, FILE *file);
int cli_compare_json(const struct comparison *comparison);

/* For the text and the Markdown. `put` writes what came from outside, so that it stays text. */
void cli_compare_name(const struct variant *variant, bool with_command, FILE *file,
                      void (*put)(const char *text, FILE *file));

struct cli_compare_cells {
    char median[32], user[32], system[32], ratio[32], interval[64];
    const char *verdict;
};
struct cli_compare_cells cli_compare_cells(const struct comparison *comparison, int index);

/* Writes control characters as spaces, so that they cannot steer a terminal. */
void cli_compare_put_plain(const char *text, FILE *file);

#endif
