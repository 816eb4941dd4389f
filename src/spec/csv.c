/* Splitting CSV text into rows and cells, in place. */
#include "spec/csv.h"

#include "core/error.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

static bool ends_cell(const struct csv *csv, char c)
{
    return !c || c == csv->separator || c == '\n' || c == '\r';
}

static char *trim(char *start, char *end)
{
    for (*end = '\0';; start++) {
        if (*start == NO_BREAK_SPACE[0] && start[1] == NO_BREAK_SPACE[1])
            start++;
        else if (*start != ' ' && *start != '\t')
            break;
    }
    for (; end > start; *--end = '\0') {
        if (end - start > 1 && !memcmp(end - 2, NO_BREAK_SPACE, 2))
            end--;
        else if (end[-1] != ' ' && end[-1] != '\t')
            break;
    }
    return start;
}

/* Returns the character that ended the cell, or -EINVAL. */
static int take_cell(struct csv *csv, char **cell)
{
    char *start = csv->at, *from = start, *to = start;
    while (*from == ' ')
        from++;
    if (*from == '"') {
        for (from++; *from != '"' || *++from == '"'; *to++ = *from++) {
            if (!*from)
                return ll_fail(EINVAL, "line %zu: a quote is not closed", csv->line);
            csv->next_line += *from == '\n';
        }
    }
    while (!ends_cell(csv, *from))
        *to++ = *from++;
    char ending = *from;
    csv->at = from + (ending != '\0') + (ending == '\r' && from[1] == '\n');
    *cell = trim(start, to);
    return ending;
}

int csv_next(struct csv *csv)
{
    for (csv->count = 0; !csv->count && *csv->at; csv->next_line++) {
        csv->line = csv->next_line;
        for (int ending = (unsigned char)csv->separator, i = 0; ending == csv->separator; i++) {
            char *cell = NULL;
            ending = take_cell(csv, &cell);
            if (ending < 0)
                return ending;
            if (i < CSV_MOST_CELLS)
                csv->cells[i] = cell;
            else if (*cell)
                return ll_fail(EINVAL, "line %zu has over %d cells", csv->line, CSV_MOST_CELLS);
            csv->count = *cell ? (size_t)i + 1 : csv->count;
        }
    }
    return csv->count > 0;
}

/* Whether `mark` parts the digits at the start of `cell` into thousands. */
static bool is_grouped(const char *cell, char mark)
{
    cell += *cell == '-';
    size_t lead = strspn(cell, "0123456789");
    if (!lead || lead > 3 || *cell == '0' || cell[lead] != mark)
        return false;
    for (cell += lead; *cell == mark; cell += 4)
        if (strspn(cell + 1, "0123456789") != 3)
            return false;
    return true;
}

int csv_number(const struct csv *csv, const char *cell, double *number)
{
    char plain[64], *to = plain, *end;
    const char *comma = strchr(cell, ','), *point = strchr(cell, '.');
    if (strlen(cell) >= sizeof plain || cell[strspn(cell, "0123456789+-.,eE")])
        return 0;
    char group = '\0';
    if (comma && (point || strchr(comma + 1, ','))) {
        group = point && point < comma ? '.' : ',';
        if (!is_grouped(cell, group))
            return 0;
    } else if (comma && csv->separator != ';' && is_grouped(cell, ',')) {
        return ll_fail(EINVAL,
                       "line %zu: the comma in '%s' may mark thousands or decimals; save "
                       "plain numbers with a decimal point",
                       csv->line, cell);
    }
    for (; *cell; cell++)
        if (*cell != group)
            *to++ = (char)(*cell == ',' ? '.' : *cell);
    *to = '\0';
    *number = strtod(plain, &end);
    return end > plain && !*end && isfinite(*number);
}
