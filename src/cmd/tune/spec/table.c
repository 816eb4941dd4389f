/* The rows of a recorded space. */
#include "cmd/tune/spec/table.h"

#include "base/hash.h"

#include <string.h>

void table_reserve(struct table *table, size_t width, size_t most_rows)
{
    table->width = width;
    table->columns = arena_take(&table->arena, width, sizeof *table->columns);
    table->rows = arena_take(&table->arena, most_rows, sizeof *table->rows);
    table->cells = arena_take(&table->arena, most_rows * width, sizeof *table->cells);
}

static uint16_t intern(struct table *table, struct table_column *column, const char *cell)
{
    size_t slot = ll_hash_text(0, cell) % TABLE_SLOTS;
    for (; column->slots[slot]; slot = (slot + 1) % TABLE_SLOTS)
        if (!strcmp(column->cells[column->slots[slot] - 1], cell))
            return column->slots[slot] - 1;
    if (column->count == LULL_TUNE_MAX_VALUES) {
        column->overflows = true;
        return 0;
    }
    column->cells[column->count] = arena_format(&table->arena, "%s", cell);
    column->first_rows[column->count] = (uint32_t)table->height;
    column->slots[slot] = (uint16_t)++column->count;
    return column->slots[slot] - 1;
}

void table_set(struct table *table, size_t column, const char *cell)
{
    table->cells[table->height * table->width + column] =
        intern(table, &table->columns[column], cell);
}
