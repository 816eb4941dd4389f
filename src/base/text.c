/* Reading and writing the small values that people type: times, shares, names. */
#include "base/text.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const struct {
    const char *name;
    int64_t ns;
} units[] = {{"ns", 1},   {"us", LL_US},      {"ms", LL_MS},
             {"s", LL_S}, {"min", 60 * LL_S}, {"\xc2\xb5s", LL_US}};
enum { PRINTED_UNITS = 4 };

struct ll_label ll_time_label(int64_t ns)
{
    size_t unit = 0;
    while (unit + 1 < PRINTED_UNITS && llabs(ns) >= units[unit + 1].ns)
        unit++;
    double value = (double)ns / (double)units[unit].ns;
    double size = value < 0 ? -value : value;
    int decimals = unit == 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    struct ll_label label;
    snprintf(label.text, sizeof label.text, "%.*f %s", decimals, value,
             ns ? units[unit].name : "s");
    return label;
}

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

const char *ll_parse_decimal(const char *text, double *value)
{
    double number = 0, divisor = 1;
    bool point = false, digits = false;
    for (;; text++) {
        if (*text == '.' && !point) {
            point = true;
        } else if (*text >= '0' && *text <= '9') {
            digits = true;
            number = number * 10 + (*text - '0');
            divisor *= point ? 10 : 1;
        } else {
            break;
        }
    }
    while (is_blank(*text))
        text++;
    *value = number / divisor;
    return digits && *value < 1e18 ? text : NULL;
}

bool ll_parse_time(const char *text, int64_t *ns)
{
    double value;
    const char *unit = ll_parse_decimal(text, &value);
    if (!unit)
        return false;
    if (!*unit && value == 0) {
        *ns = 0;
        return true;
    }
    for (size_t i = 0; i < LL_COUNT(units); i++) {
        double scaled = value * (double)units[i].ns + 0.5;
        if (ll_same_name(unit, units[i].name) && scaled < (double)LL_FOREVER) {
            *ns = (int64_t)scaled;
            return true;
        }
    }
    return false;
}

bool ll_parse_percent(const char *text, double *share)
{
    const char *rest = ll_parse_decimal(text, share);
    *share /= 100;
    return rest && (!strcmp(rest, "%") || (!*rest && *share == 0));
}

bool ll_parse_integer(const char *text, int64_t low, int64_t high, int64_t *value)
{
    char *end;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (errno || end == text || *end || number < low || number > high)
        return false;
    *value = number;
    return true;
}

int ll_ranks_contain(const char *list, int rank)
{
    for (int found = 0;; list++) {
        double low, high;
        list = ll_parse_decimal(list + strspn(list, " "), &low);
        high = low;
        if (list && *list == '-')
            list = ll_parse_decimal(list + 1, &high);
        if (!list || high < low || (*list && *list != ','))
            return -1;
        found |= rank >= low && rank <= high;
        if (!*list)
            return found;
    }
}

size_t ll_bom_length(const char *text)
{
    static const char mark[] = "\xef\xbb\xbf";
    return strncmp(text, mark, strlen(mark)) ? 0 : strlen(mark);
}

char *ll_trim(char *text)
{
    while (is_blank(*text))
        text++;
    size_t length = strlen(text);
    while (length && is_blank(text[length - 1]))
        text[--length] = '\0';
    return text;
}

static int fold(char c)
{
    return c == '_' ? '-' : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool ll_same_name(const char *a, const char *b)
{
    for (; *a && fold(*a) == fold(*b); a++)
        b++;
    return !*a && !*b;
}

enum { LONGEST_NAME = 40 };

/* Insertions, deletions, replacements and swaps of neighbours. */
static int edit_distance(const char *a, size_t rows, const char *b, size_t columns)
{
    int d[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                d[i][j] = (int)(i + j);
                continue;
            }
            int64_t best = d[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
            best = ll_min(best, ll_min(d[i - 1][j], d[i][j - 1]) + 1);
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                best = ll_min(best, d[i - 2][j - 2] + 1);
            d[i][j] = (int)best;
        }
    }
    return d[rows][columns];
}

void ll_suggest(struct ll_suggestion *suggestion, const char *name)
{
    size_t typed = strlen(suggestion->typed), length = strlen(name);
    if (typed > LONGEST_NAME || length > LONGEST_NAME)
        return;
    int distance = edit_distance(suggestion->typed, typed, name, length);
    if (distance <= 1 + (int)length / 4 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

/* By plain system calls, which are no cancellation points: waits read files in /proc. */
ssize_t ll_read_text(const char *path, char *buffer, size_t size)
{
    buffer[0] = '\0';
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return -errno;
    size_t used = 0;
    int error = 0;
    while (used + 1 < size && !error) {
        ssize_t got = syscall(SYS_read, fd, buffer + used, size - 1 - used);
        if (got == 0)
            break;
        if (got > 0)
            used += (size_t)got;
        else if (errno != EINTR)
            error = errno;
    }
    syscall(SYS_close, fd);
    buffer[used] = '\0';
    return error ? -error : (ssize_t)used;
}
