/* Digests as hexadecimal text. */
#include "formats/common/hex.h"

#include <string.h>

size_t audit_hex_span(const char *text)
{
    return strspn(text, "0123456789abcdefABCDEF");
}

/* In ASCII, bit 6 marks the letters, whose low bits count from 1. */
static unsigned digit_value(char digit)
{
    return (digit & 15) + 9 * (digit >> 6);
}

void audit_hex_decode(const char *text, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = digit_value(text[2 * i]) << 4 | digit_value(text[2 * i + 1]);
}

char *audit_hex_encode(char *text, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        *text++ = digits[bytes[i] >> 4];
        *text++ = digits[bytes[i] & 15];
    }
    *text = 0;
    return text;
}
