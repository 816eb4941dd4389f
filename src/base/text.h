/* Reading and writing the small values that people type: times, shares, names. */
#ifndef LULL_BASE_TEXT_H
#define LULL_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* Returned by value, so that several can stand in one printf. */
struct ll_label {
    char text[32];
};

/* Three significant digits and a unit, such as "4.51 ms". */
struct ll_label ll_time_label(int64_t ns);

/* Reads digits with an optional decimal point, whatever the program's locale.
 * Returns the text after them and any blanks, or NULL if there is no number. */
const char *ll_parse_decimal(const char *text, double *value);

/* "250us", "1.5 ms", "2s". Only zero may come without a unit. */
bool ll_parse_time(const char *text, int64_t *ns);

/* "0.5%" as 0.005. */
bool ll_parse_percent(const char *text, double *share);

/* A whole number from `low` to `high`. */
bool ll_parse_integer(const char *text, int64_t low, int64_t high, int64_t *value);

/* Whether a list such as "0,4-7" holds `rank`: 1 or 0, or -1 if it is malformed. */
int ll_ranks_contain(const char *list, int rank);

/* 3 if the text starts with UTF-8's byte-order mark, which some editors write; else 0. */
size_t ll_bom_length(const char *text);

/* Cuts blanks from both ends, in place. */
char *ll_trim(char *text);

/* Equal but for letter case, and for '-' against '_'. */
bool ll_same_name(const char *a, const char *b);

/* Finds the name that a typing slip is closest to. Start from {typed}, offer each name. */
struct ll_suggestion {
    const char *typed;
    const char *best; /* NULL while nothing is close */
    int distance;
};
void ll_suggest(struct ll_suggestion *suggestion, const char *name);

/* Reads at most size - 1 bytes and ends them with a NUL. Returns their count or -errno. */
ssize_t ll_read_text(const char *path, char *buffer, size_t size);

#endif
