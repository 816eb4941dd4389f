/* Telling the columns that were set from those that were measured. A measurement that passed for a
 * parameter would be reported as a setting, and would give the search the answer. Names and places
 * only raise a doubt: a column whose values repeat, and without which two rows would be one point,
 * is a parameter whatever it is called. */
#include "base/clock.h"
#include "base/error.h"
#include "base/order.h"
#include "cmd/tune/spec/csv.h"
#include "cmd/tune/spec/table.h"
#include "lib/tune/point_set.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* If a column were set freely, about rows^2 / (2 * combinations) pairs of rows would differ in it
 * alone. From this many expected pairs on, finding none shows that it follows from the others. */
enum { TELLING_PAIRS = 2 };

struct doubt {
    bool named;  /* as a measurement */
    bool late;   /* it stands after the time, and other columns before that */
    bool varied; /* most rows have a value of their own */
    bool fractional;
};

static bool ends_in_word(const char *name, size_t length, const char *word)
{
    size_t size = strlen(word);
    if (size > length || strncasecmp(name + length - size, word, size) != 0)
        return false;
    const unsigned char *start = (const unsigned char *)name + length - size;
    return size == length || !isalpha(start[-1]) || (islower(start[-1]) && isupper(*start));
}

/* The last word counts, so that "compile_time" is one and "time_tile" is not. */
static bool names_measurement(const char *name)
{
    static const char *const words[] = {
        "time",      "times",      "runtime", "duration",    "latency",   "timestamp",
        "ms",        "us",         "ns",      "sec",         "seconds",   "cycles",
        "flops",     "mflops",     "gflops",  "tflops",      "gbps",      "speedup",
        "bandwidth", "throughput", "energy",  "power",       "joules",    "watts",
        "std",       "stdev",      "stddev",  "temperature", "occupancy", "efficiency",
    };
    size_t length = strcspn(name, "(["); /* a unit may follow */
    while (length && name[length - 1] == ' ')
        length--;
    for (size_t i = 0; i < LL_COUNT(words); i++)
        if (ends_in_word(name, length, words[i]))
            return true;
    const char *rate = strcasestr(name, "/s");
    return rate && !isalpha((unsigned char)rate[2]);
}

static struct doubt doubt_of(const struct table *table, size_t i, size_t before_time)
{
    const struct table_column *column = &table->columns[i];
    struct doubt doubt = {
        .named = names_measurement(column->name),
        .late = before_time && i >= before_time,
        .varied = column->overflows || 2 * column->count > table->height,
    };
    for (size_t k = 0; k < column->count; k++)
        doubt.fractional |=
            isdigit((unsigned char)*column->cells[k]) && strpbrk(column->cells[k], ".,") != NULL;
    return doubt;
}

/* How many points the marked columns tell apart, or a negative errno. */
static ptrdiff_t count_points(const struct table *table)
{
    size_t marked[CSV_MOST_CELLS] = {0};
    struct ll_point_set points = {0};
    for (size_t i = 0; i < table->width; i++)
        if (table->columns[i].is_parameter)
            marked[points.width++] = i;
    int status = 0;
    for (size_t row = 0; status >= 0 && points.width && row < table->height; row++) {
        uint16_t point[CSV_MOST_CELLS];
        for (size_t i = 0; i < points.width; i++)
            point[i] = table->cells[row * table->width + marked[i]];
        status = ll_point_set_add(&points, point);
    }
    ptrdiff_t count = status < 0 ? status : (ptrdiff_t)points.count;
    ll_point_set_free(&points);
    return count;
}

/* Marks just those of the doubtful columns that it takes to tell the rows apart. `order` has them
 * with the most like a parameter first. What is plainly a measurement would also tell apart two
 * runs of one point, so it comes in only where nothing else varies. Returns the count of points. */
static ptrdiff_t mark_needed(struct table *table, const struct doubt *doubts,
                             const struct ll_ranked *order, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        struct doubt doubt = doubts[order[k].index];
        bool plainly = doubt.varied && (doubt.named || (doubt.late && doubt.fractional));
        table->columns[order[k].index].is_parameter = !plainly;
    }
    ptrdiff_t points = count_points(table);
    for (size_t k = 0; points >= 0 && points <= 1 && k < count; k++) {
        table->columns[order[k].index].is_parameter = true;
        points = count_points(table);
    }
    while (points >= 0 && count--) {
        struct table_column *column = &table->columns[order[count].index];
        if (!column->is_parameter)
            continue;
        column->is_parameter = false;
        ptrdiff_t without = count_points(table);
        if (without < 0)
            return without;
        column->is_parameter = without < points;
    }
    return points;
}

int table_find_parameters(struct table *table, size_t before_time)
{
    struct doubt doubts[CSV_MOST_CELLS];
    struct ll_ranked order[CSV_MOST_CELLS];
    size_t count = 0;
    for (size_t i = 0; i < table->width; i++) {
        struct table_column *column = &table->columns[i];
        struct doubt doubt = doubts[i] = doubt_of(table, i, before_time);
        bool odd = doubt.late || (doubt.varied && doubt.fractional);
        column->is_parameter = !doubt.named && (column->count == 1 || !odd);
        size_t unlikeness = (size_t)(doubt.named + doubt.late) * TABLE_SLOTS + column->count;
        if (!column->is_parameter)
            order[count++] = (struct ll_ranked){(double)unlikeness, i};
    }
    qsort(order, count, sizeof *order, ll_by_key);
    ptrdiff_t points = count ? mark_needed(table, doubts, order, count) : 0;
    if (points <= 0)
        return (int)points;

    double combinations = 1;
    bool sampled = false; /* parameters were drawn at random, so varied fractions are no sign */
    for (size_t i = 0; i < table->width; i++) {
        combinations *= table->columns[i].is_parameter ? (double)table->columns[i].count : 1;
        sampled |= table->columns[i].is_parameter && doubts[i].varied && doubts[i].fractional;
    }
    bool dense = (double)points * (double)points >= 2 * TELLING_PAIRS * combinations;
    for (size_t i = 0; i < table->width; i++) {
        struct doubt doubt = doubts[i];
        bool noisy = doubt.varied && doubt.fractional && !sampled;
        bool measured = doubt.named || (doubt.late ? dense || noisy : dense && noisy);
        table->columns[i].is_parameter |= !measured;
    }
    return 0;
}
