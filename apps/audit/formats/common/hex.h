/* Digests as hexadecimal text. */
#ifndef AUDIT_FORMATS_COMMON_HEX_H
#define AUDIT_FORMATS_COMMON_HEX_H

#include <stddef.h>
#include <stdint.h>

/* How many hexadecimal digits, of either case, the text starts with. */
size_t audit_hex_span(const char *text);

/* Reads 2 * size digits, which audit_hex_span() has vouched for. */
void audit_hex_decode(const char *text, uint8_t *bytes, size_t size);

/* Writes 2 * size digits in lower case and a NUL, and returns where the NUL is. */
char *audit_hex_encode(char *text, const uint8_t *bytes, size_t size);

#endif
