/* Splitting CSV text into rows and cells, in place. */
#include "cmd/tune/spec/csv.h"

#include "base/clock.h"
#include "base/error.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"
#define NARROW_NO_BREAK_SPACE "\xe2\x80\xaf"
#define DIGITS "0123456789"

enum { LONGEST_NUMBER = 64 };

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
    size_t lead = strspn(cell, DIGITS);
    if (!lead || lead > 3 || *cell == '0' || cell[lead] != mark)
        return false;
    for (cell += lead; *cell == mark; cell += 4)
        if (strspn(cell + 1, DIGITS) != 3)
            return false;
    return true;
}

/* Copies `cell` without the no-break spaces that part thousands. Returns whether it fits. */
static bool join_digits(const char *cell, char plain[LONGEST_NUMBER])
{
    static const char *const spaces[] = {NO_BREAK_SPACE, NARROW_NO_BREAK_SPACE};
    for (size_t length = 0; length < LONGEST_NUMBER; cell++) {
        for (size_t i = 0; length && i < LL_COUNT(spaces); i++) {
            size_t bytes = strlen(spaces[i]);
            if (!strncmp(cell, spaces[i], bytes) && strspn(cell + bytes, DIGITS) == 3)
                cell += bytes;
        }
        if (!(plain[length++] = *cell))
            return true;
    }
    return false;
}

static int refuse_mark(const char *name, const char *cell, size_t line)
{
    return ll_fail(EINVAL,
                   "line %zu: the %s in '%s' may mark thousands or decimals; save plain numbers "
                   "with a decimal point",
                   line, name, cell);
}

/* 2.048 is taken for a fraction only in a file that has no decimal comma, and so on. */
static int note_mark(struct csv *csv, const char *cell, char decimal)
{
    struct csv_mark *mark = decimal == '.' ? &csv->point : &csv->comma;
    if (!mark->doubtful && is_grouped(cell, decimal))
        *mark = (struct csv_mark){.doubtful = cell, .line = csv->line};
    mark->seen = true;
    if (csv->point.doubtful && csv->comma.seen)
        return refuse_mark("point", csv->point.doubtful, csv->point.line);
    if (csv->comma.doubtful && (csv->point.seen || csv->separator != ';'))
        return refuse_mark("comma", csv->comma.doubtful, csv->comma.line);
    return 0;
}

int csv_number(struct csv *csv, const char *cell, double *number)
{
    char plain[LONGEST_NUMBER], *to = plain, *end;
    if (!join_digits(cell, plain) || plain[strspn(plain, DIGITS "+-.,eE")])
        return 0;
    const char *first = strpbrk(plain, ".,");
    char group = '\0', decimal = '\0';
    if (first && strpbrk(first + 1, ".,")) {
        group = *first;
        if (!is_grouped(plain, group))
            return 0;
    }
    for (const char *from = plain; *from; from++) {
        if (*from == group)
            continue;
        if (*from == '.' || *from == ',')
            decimal = *from;
        *to++ = (char)(*from == ',' ? '.' : *from);
    }
    *to = '\0';
    *number = strtod(plain, &end);
    if (end == plain || *end || !isfinite(*number))
        return 0;
    return decimal && note_mark(csv, cell, decimal) ? -EINVAL : 1;
}
