/* Reads a text file line by line, in fixed memory, however it was saved: with a byte-order mark,
 * in UTF-16, or with CRLF. */
#ifndef AUDIT_TEXT_LINES_H
#define AUDIT_TEXT_LINES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { AUDIT_MAX_LINE = 65536 };

struct audit_line {
    char *text; /* ends with a NUL; the caller may change it, until the next line is read */
    size_t size;
    uint64_t number;
    bool too_long; /* the text is only its end */
    bool is_utf8;  /* the file itself showed its encoding */
};

struct audit_lines;

/* "-" is standard input. A read that waits gives -ECANCELED once `cancel`, if any, is set. */
int audit_lines_open(const char *path, const atomic_bool *cancel, struct audit_lines **lines);
void audit_lines_close(struct audit_lines *lines);

/* Returns 1, or 0 at the end. */
int audit_lines_next(struct audit_lines *lines, struct audit_line *line);

/* The share of the file that has been read; 0 for a pipe. */
double audit_lines_progress(const struct audit_lines *lines);

#endif
