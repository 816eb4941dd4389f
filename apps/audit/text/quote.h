/* Keeps any bytes from breaking a line or driving a terminal, by writing them as $HEX[...]. */
#ifndef AUDIT_TEXT_QUOTE_H
#define AUDIT_TEXT_QUOTE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define AUDIT_QUOTED_SIZE(size) (2 * (size) + 7)

/* For a file: quotes only what a line cannot hold, since John the Ripper 1.9 knows no $HEX. */
void audit_quote_for_file(const char *text, size_t size, char *quoted);

/* For people: quotes control characters and broken UTF-8 as well. */
void audit_quote_for_display(const char *text, size_t size, char *quoted);

/* Undoes either, in place, and returns the size. */
size_t audit_unquote(char *text, size_t size);

/* Writes text that is only to be read, with \xHH for each byte that is not fit to show. */
void audit_print_escaped(FILE *out, const char *text);

/* The value of a hexadecimal digit, or -1. */
int audit_hex_digit(int digit);

#endif
