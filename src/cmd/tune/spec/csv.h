/* Splitting CSV text into rows and cells, in place. */
#ifndef LULL_CMD_TUNE_SPEC_CSV_H
#define LULL_CMD_TUNE_SPEC_CSV_H

#include <stdbool.h>
#include <stddef.h>

enum { CSV_MOST_CELLS = 256 };

/* Start from {text, separator, 1}. */
struct csv {
    char *at;
    char separator;
    size_t next_line;

    size_t line;  /* on which the row starts */
    size_t count; /* without the empty cells at its end */
    char *cells[CSV_MOST_CELLS];

    /* For the point and the comma: whether a number had it before its decimals, and the first such
     * number in which it could also mark thousands. */
    struct csv_mark {
        bool seen;
        const char *doubtful;
        size_t line;
    } point, comma;
};

/* Takes the next row that is not empty, with blanks cut from its cells.
 * Returns 1, 0 at the end, or -EINVAL. */
int csv_next(struct csv *csv);

/* Reads a number as spreadsheets write it, with a decimal comma or grouped thousands too.
 * Returns 1, 0 if it is not a number, or -EINVAL if it could be either of two, or shows that an
 * earlier one could. */
int csv_number(struct csv *csv, const char *cell, double *number);

#endif
