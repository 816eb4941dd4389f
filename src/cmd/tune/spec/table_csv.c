/* A recorded space as CSV: a header row, a column for the time, and others for the parameters. */
#include "base/error.h"
#include "base/text.h"
#include "cmd/tune/spec/csv.h"
#include "cmd/tune/spec/table.h"

#include <math.h>
#include <string.h>

enum { TITLE_ROWS = 20, HEAD_BYTES = 65536 };

struct sheet {
    struct csv csv;
    size_t first_cell, time_cell;
};

static bool names_time(const char *cell)
{
    return ll_same_name(cell, "time_ms") || ll_same_name(cell, "time ms") ||
           ll_same_name(cell, "time (ms)");
}

/* Skips any title. Returns whether a row near the top has a time column and one more. */
static bool find_header(struct sheet *sheet, char *text, char separator)
{
    struct csv *csv = &sheet->csv;
    *csv = (struct csv){.at = text, .separator = separator, .next_line = 1};
    for (int row = 0; row < TITLE_ROWS && csv_next(csv) > 0; row++)
        for (sheet->time_cell = 0; sheet->time_cell < csv->count; sheet->time_cell++)
            if (csv->count > 1 && names_time(csv->cells[sheet->time_cell]))
                return true;
    return false;
}

/* The cell of a row that belongs in the table's column `i`. */
static const char *cell_of(const struct sheet *sheet, size_t i)
{
    i += sheet->first_cell;
    i += i >= sheet->time_cell;
    return i < sheet->csv.count ? sheet->csv.cells[i] : "";
}

static struct table_column *find_column(const struct table *table, const char *name)
{
    for (size_t i = 0; i < table->width && table->columns[i].name; i++)
        if (!strcmp(table->columns[i].name, name))
            return &table->columns[i];
    return NULL;
}

/* A row takes a line that is not empty. */
static size_t most_rows(const char *text)
{
    size_t count = 1;
    for (const char *at = text; *(at += strspn(at, "\r\n")); at += strcspn(at, "\r\n"))
        count++;
    return count;
}

static int read_header(struct sheet *sheet, char *text, struct table *table)
{
    const char *separator = ",;\t|";
    while (*separator &&
           !find_header(sheet, arena_format(&table->arena, "%.*s", HEAD_BYTES, text), *separator))
        separator++;
    if (!*separator || !find_header(sheet, text, *separator))
        return ll_fail(EINVAL, "it is neither T4 results nor a Kernel Tuner cache, and as CSV it "
                               "needs a header row with the parameters' names and time_ms");
    /* Unnamed columns at the left are a margin, or row numbers. */
    while (!*sheet->csv.cells[sheet->first_cell])
        sheet->first_cell++;
    size_t width = sheet->csv.count - sheet->first_cell - 1, rows = most_rows(sheet->csv.at);
    if (!width)
        return ll_fail(EINVAL, "it needs a column for a parameter beside time_ms");
    if (rows * width > TABLE_MOST_CELLS)
        return ll_fail(E2BIG, "it has over %d cells", TABLE_MOST_CELLS);
    table_reserve(table, width, rows);
    for (size_t i = 0; i < width; i++) {
        const char *name = cell_of(sheet, i);
        if (!*name)
            return ll_fail(EINVAL, "line %zu: a column has no name", sheet->csv.line);
        if (names_time(name) || find_column(table, name))
            return ll_fail(EINVAL, "line %zu: two columns are called '%.60s'", sheet->csv.line,
                           name);
        table->columns[i].name = arena_format(&table->arena, "%s", name);
    }
    return 0;
}

static int read_time(struct sheet *sheet, struct table_row *row)
{
    struct csv *csv = &sheet->csv;
    const char *cell = sheet->time_cell < csv->count ? csv->cells[sheet->time_cell] : "";
    row->line = (uint32_t)csv->line;
    if (!strcasecmp(cell, "fail") || !strcasecmp(cell, "failed")) {
        row->outcome = LULL_FAILED_TO_RUN;
        return 0;
    }
    int numeric = csv_number(csv, cell, &row->time_ms);
    if (!numeric || (numeric > 0 && row->time_ms <= 0))
        return ll_fail(EINVAL, "line %zu: time_ms must be a number above 0 or 'fail', not '%.60s'",
                       csv->line, cell);
    return numeric < 0 ? numeric : 0;
}

static int read_rows(struct sheet *sheet, struct table *table)
{
    int status;
    for (; (status = csv_next(&sheet->csv)) > 0; table->height++) {
        if (sheet->csv.count > sheet->first_cell + table->width + 1)
            return ll_fail(EINVAL, "line %zu has more cells than the header", sheet->csv.line);
        for (size_t i = 0; i < table->width; i++)
            table_set(table, i, cell_of(sheet, i));
        if (read_time(sheet, &table->rows[table->height]))
            return -EINVAL;
    }
    return status || table->height ? status : ll_fail(EINVAL, "it has no rows under its header");
}

static int mark_parameters(struct table *table, const char *names)
{
    struct csv list = {.at = arena_format(&table->arena, "%s", names), .separator = ','};
    if (csv_next(&list) <= 0)
        return ll_fail(EINVAL, "--parameters needs columns' names, with commas between");
    for (size_t i = 0; i < list.count; i++) {
        struct table_column *column = find_column(table, list.cells[i]);
        if (!column)
            return ll_fail(EINVAL, "--parameters names '%.60s', which is no column beside the time",
                           list.cells[i]);
        column->is_parameter = true;
    }
    return 0;
}

static int convert(struct csv *csv, const struct table *table, struct table_column *column)
{
    for (size_t k = 0; k < column->count; k++) {
        double *value = &column->values[k];
        csv->line = table->rows[column->first_rows[k]].line;
        if (!*column->cells[k])
            return ll_fail(EINVAL, "line %zu has no value for %.60s", csv->line, column->name);
        int numeric = csv_number(csv, column->cells[k], value);
        if (numeric < 0)
            return numeric;
        if (!numeric)
            column->type = PARAMETER_TEXT;
        else if (column->type != PARAMETER_TEXT &&
                 (*value != floor(*value) || fabs(*value) > 0x1p53))
            column->type = PARAMETER_REAL;
    }
    return 0;
}

int table_read_csv(struct table *table, char *text, const char *parameters)
{
    struct sheet sheet = {0};
    int status = read_header(&sheet, text, table);
    status = status ? status : read_rows(&sheet, table);
    if (!status && parameters)
        status = mark_parameters(table, parameters);
    else if (!status)
        status = table_find_parameters(table, sheet.time_cell - sheet.first_cell);
    for (size_t i = 0; !status && i < table->width; i++)
        if (table->columns[i].is_parameter)
            status = convert(&sheet.csv, table, &table->columns[i]);
    return status;
}
