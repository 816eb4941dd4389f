/* Reads a text file line by line, in fixed memory, with any line ends, in the encoding that its
 * byte-order mark or the user states. */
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
    bool is_utf8;  /* the file's mark or the source stated the encoding */
};

struct audit_lines;

struct audit_source {
    const char *path;          /* "-" is standard input */
    const char *encoding;      /* of a file with no mark; NULL: its bytes are given as they are */
    const char *option;        /* that states the encoding, for messages; may be NULL */
    const atomic_bool *cancel; /* once set, a read that waits gives -ECANCELED; may be NULL */
    int fd;                    /* unless 0, gives the bytes in place of the path */
};

int audit_lines_open(struct audit_source source, struct audit_lines **lines);
void audit_lines_close(struct audit_lines *lines);

/* Returns 1, or 0 at the end. */
int audit_lines_next(struct audit_lines *lines, struct audit_line *line);

/* The share of the file that has been read; 0 for a pipe. */
double audit_lines_progress(const struct audit_lines *lines);

#endif
