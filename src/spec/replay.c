/* Reading a recorded space, and answering the search from it. */
#include "spec/replay.h"

#include "core/error.h"
#include "core/hash.h"
#include "core/text.h"
#include "spec/csv.h"
#include "spec/textfile.h"
#include "tune/space.h"

#include <math.h>
#include <string.h>

enum { LARGEST_FILE = 256 << 20, TITLE_ROWS = 20, HEAD_BYTES = 65536, SLOTS = 1 << 17 };

/* A column's distinct cells, which are few, so that each is converted once. */
struct column {
    size_t count;
    bool has_text;
    const char *cells[LULL_TUNE_MAX_VALUES];
    double values[LULL_TUNE_MAX_VALUES];
    uint16_t slots[SLOTS]; /* a cell's index plus 1 */
};

struct table {
    struct arena arena;
    struct csv csv;
    size_t width, rows;
    size_t first_cell, time_cell;
    struct column *columns;
    uint16_t *cells; /* by row and column, as indexes in the columns */
    uint32_t *lines;
};

static bool names_time(const char *cell)
{
    return ll_same_name(cell, "time_ms") || ll_same_name(cell, "time ms") ||
           ll_same_name(cell, "time (ms)");
}

/* Skips any title. Returns whether a row near the top has a time column and one more. */
static bool find_header(struct table *table, char *text, char separator)
{
    struct csv *csv = &table->csv;
    *csv = (struct csv){.at = text, .separator = separator, .next_line = 1};
    for (int row = 0; row < TITLE_ROWS && csv_next(csv) > 0; row++)
        for (table->time_cell = 0; table->time_cell < csv->count; table->time_cell++)
            if (csv->count > 1 && names_time(csv->cells[table->time_cell]))
                return true;
    return false;
}

/* The cell of a row that holds parameter `i`. */
static const char *cell_of(const struct table *table, size_t i)
{
    i += table->first_cell;
    i += i >= table->time_cell;
    return i < table->csv.count ? table->csv.cells[i] : "";
}

/* JSON shows '?' for what is not UTF-8, so two names may look alike there. */
static int check_json_names(const struct problem *problem)
{
    json_t *point = point_json(problem, (double[LULL_TUNE_MAX_PARAMETERS]){0});
    bool distinct = json_object_size(point) == problem->width;
    json_decref(point);
    return distinct ? 0
                    : ll_fail(EINVAL, "its columns' names cannot be told apart; save it as UTF-8");
}

static int read_header(struct table *table, char *text, struct problem *problem)
{
    const char *separator = ",;\t|";
    while (*separator &&
           !find_header(table, arena_format(&table->arena, "%.*s", HEAD_BYTES, text), *separator))
        separator++;
    if (!*separator || !find_header(table, text, *separator))
        return ll_fail(EINVAL, "it needs a header row with the parameters' names and time_ms");
    /* Unnamed columns at the left are a margin, or row numbers. */
    while (!*table->csv.cells[table->first_cell])
        table->first_cell++;
    table->width = table->csv.count - table->first_cell - 1;
    if (!table->width || table->width > LULL_TUNE_MAX_PARAMETERS)
        return ll_fail(EINVAL, "it needs from 1 to %d parameters", LULL_TUNE_MAX_PARAMETERS);
    for (size_t i = 0; i < table->width; i++) {
        const char *name = cell_of(table, i);
        if (!*name)
            return ll_fail(EINVAL, "line %zu: a column has no name", table->csv.line);
        if (names_time(name) || problem_find(problem, name, strlen(name)) >= 0)
            return ll_fail(EINVAL, "line %zu: two columns are called '%.60s'", table->csv.line,
                           name);
        problem->parameters[problem->width++].name = arena_format(&problem->arena, "%s", name);
    }
    return check_json_names(problem);
}

/* Returns the cell's index in its column, or a negative errno. */
static int intern(struct table *table, size_t i, const char *name)
{
    struct column *column = &table->columns[i];
    const char *cell = cell_of(table, i);
    size_t slot = ll_hash_text(0, cell) % SLOTS;
    for (; column->slots[slot]; slot = (slot + 1) % SLOTS)
        if (!strcmp(column->cells[column->slots[slot] - 1], cell))
            return column->slots[slot] - 1;
    if (!*cell)
        return ll_fail(EINVAL, "line %zu has no value for %.60s", table->csv.line, name);
    if (column->count == LULL_TUNE_MAX_VALUES)
        return ll_fail(EINVAL, "%.60s has over %d values", name, LULL_TUNE_MAX_VALUES);
    int numeric = csv_number(&table->csv, cell, &column->values[column->count]);
    if (numeric < 0)
        return numeric;
    column->has_text |= !numeric;
    column->cells[column->count++] = cell;
    column->slots[slot] = (uint16_t)column->count;
    return (int)column->count - 1;
}

static int read_time(struct table *table, double *time)
{
    struct csv *csv = &table->csv;
    const char *cell = table->time_cell < csv->count ? csv->cells[table->time_cell] : "";
    *time = 0;
    if (!strcasecmp(cell, "fail") || !strcasecmp(cell, "failed"))
        return 0;
    int numeric = csv_number(csv, cell, time);
    if (!numeric || (numeric > 0 && *time <= 0))
        return ll_fail(EINVAL, "line %zu: time_ms must be a number above 0 or 'fail', not '%.60s'",
                       csv->line, cell);
    return numeric < 0 ? numeric : 0;
}

static int read_rows(struct table *table, struct replay *replay)
{
    /* A row takes a line, and two bytes a cell. */
    size_t most = 1;
    for (const char *at = table->csv.at; (at = strpbrk(at, "\r\n")); at++)
        most++;
    size_t fitting = strlen(table->csv.at) / (2 * table->width) + 1;
    most = most < fitting ? most : fitting;
    table->columns = arena_take(&table->arena, table->width, sizeof *table->columns);
    table->cells = arena_take(&table->arena, most * table->width, sizeof *table->cells);
    table->lines = arena_take(&table->arena, most, sizeof *table->lines);
    replay->times = arena_take(&replay->problem.arena, most, sizeof *replay->times);
    int status;
    for (; (status = csv_next(&table->csv)) > 0; table->rows++) {
        if (table->csv.count > table->first_cell + table->width + 1)
            return ll_fail(EINVAL, "line %zu has more cells than the header", table->csv.line);
        for (size_t i = 0; i < table->width; i++) {
            int index = intern(table, i, replay->problem.parameters[i].name);
            if (index < 0)
                return index;
            table->cells[table->rows * table->width + i] = (uint16_t)index;
        }
        table->lines[table->rows] = (uint32_t)table->csv.line;
        if (read_time(table, &replay->times[table->rows]))
            return -EINVAL;
    }
    return status || table->rows ? status : ll_fail(EINVAL, "it has no rows under its header");
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Labels are numbered in sorted order, so that the order of the rows has no effect. */
static void number_labels(struct column *column, struct parameter *parameter, struct arena *arena)
{
    const char **labels = parameter->labels = arena_take(arena, column->count, sizeof *labels);
    for (size_t k = 0; k < column->count; k++)
        labels[k] = arena_format(arena, "%s", column->cells[k]);
    qsort(labels, column->count, sizeof *labels, by_text);
    for (size_t k = 0; k < column->count; k++) {
        const char **found =
            bsearch(&column->cells[k], labels, column->count, sizeof *labels, by_text);
        column->values[k] = (double)(found - labels);
    }
    parameter->type = PARAMETER_TEXT;
}

static int add_parameters(struct table *table, struct problem *problem)
{
    int status = lull_space_create(&problem->space);
    for (size_t i = 0; !status && i < table->width; i++) {
        struct column *column = &table->columns[i];
        for (size_t k = 0; k < column->count; k++)
            if (column->values[k] != floor(column->values[k]) || fabs(column->values[k]) > 0x1p53)
                problem->parameters[i].type = PARAMETER_REAL;
        if (column->has_text)
            number_labels(column, &problem->parameters[i], &problem->arena);
        status =
            lull_space_add_parameter(problem->space, column->has_text ? LULL_LABELS : LULL_NUMBERS,
                                     column->values, column->count);
    }
    return status;
}

static size_t index_of(const struct lull_space *space, const double *point)
{
    uint16_t places[LULL_TUNE_MAX_PARAMETERS];
    ll_space_places(space, point, places);
    return (size_t)ll_point_set_find(&space->listed, places);
}

static int add_points(struct table *table, struct replay *replay)
{
    struct lull_space *space = replay->problem.space;
    for (size_t row = 0; row < table->rows; row++) {
        double point[LULL_TUNE_MAX_PARAMETERS];
        for (size_t i = 0; i < table->width; i++)
            point[i] = table->columns[i].values[table->cells[row * table->width + i]];
        size_t next = space->listed.count;
        int status = lull_space_add_point(space, point);
        if (status)
            return status;
        if (space->listed.count > next) {
            replay->times[next] = replay->times[row];
            table->lines[next] = table->lines[row];
        } else if (replay->times[index_of(space, point)] != replay->times[row]) {
            return ll_fail(EINVAL, "lines %u and %u give one point two times",
                           table->lines[index_of(space, point)], table->lines[row]);
        }
    }
    return 0;
}

int replay_read(const char *path, struct replay *replay)
{
    struct table table = {0};
    char *text;
    replay->problem.title = path;
    int status = textfile_read(path, LARGEST_FILE, &text);
    status = status ? status : read_header(&table, text, &replay->problem);
    status = status ? status : read_rows(&table, replay);
    status = status ? status : add_parameters(&table, &replay->problem);
    free(text);
    status = status ? status : add_points(&table, replay);
    arena_free(&table.arena);
    return status;
}

int replay_measure(void *context, const double *point, struct lull_sample *sample)
{
    const struct replay *replay = context;
    sample->time_ms = replay->times[index_of(replay->problem.space, point)];
    return sample->time_ms > 0 ? 0
                               : sample_fail(sample, LULL_FAILED_TO_RUN, "recorded as a failure");
}
