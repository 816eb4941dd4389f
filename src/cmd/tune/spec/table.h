/* The rows of a recorded space, as a reader finds them in a file of any format. */
#ifndef LULL_CMD_TUNE_SPEC_TABLE_H
#define LULL_CMD_TUNE_SPEC_TABLE_H

#include "cmd/tune/spec/problem.h"

enum { TABLE_SLOTS = 1 << 17, TABLE_MOST_CELLS = 1 << 27 };

/* A column keeps its distinct cells, which are few, so that each is converted once. */
struct table_column {
    const char *name;
    bool is_parameter;
    bool overflows; /* it has more cells than fit, and the rest have the index 0 */
    enum parameter_type type;
    size_t count;
    const char *cells[LULL_TUNE_MAX_VALUES];
    uint32_t first_rows[LULL_TUNE_MAX_VALUES];
    double values[LULL_TUNE_MAX_VALUES]; /* of a parameter that is not text */
    uint16_t slots[TABLE_SLOTS];         /* a cell's index plus 1 */
};

struct table_row {
    double time_ms; /* 0 after a failure */
    uint32_t line;
    uint32_t outcome; /* an enum lull_outcome */
};

/* Start from {0}; free the arena. */
struct table {
    struct arena arena;
    size_t width, height;
    struct table_column *columns;
    struct table_row *rows;
    uint16_t *cells;       /* by row and column, as indexes in the columns */
    bool may_repeat;       /* a point may have been measured more than once */
    const char *objective; /* what the file's own search went by, if not time */
};

void table_reserve(struct table *table, size_t width, size_t most_rows);

/* Sets a cell of the row at `height`, which the reader raises when the row is whole. */
void table_set(struct table *table, size_t column, const char *cell);

/* These fill a table from a file's text, which they change. `parameters` is NULL, or names the
 * columns that are parameters, with commas between. */
int table_read_csv(struct table *table, char *text, const char *parameters);
int table_read_json(struct table *table, char *text);

/* Marks the columns that are parameters, where the file does not say. The first `before_time`
 * stand to the left of the time. */
int table_find_parameters(struct table *table, size_t before_time);

#endif
