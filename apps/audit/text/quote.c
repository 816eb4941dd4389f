/* Keeps any bytes from breaking a line or driving a terminal. */
#include "text/quote.h"

#include "text/encoding.h"

#include <string.h>

#define OPENING "$HEX["

enum { OPENING_SIZE = sizeof OPENING - 1 };

static bool is_fit_to_show(uint32_t character)
{
    bool is_control = character < ' ' || (character >= 0x7f && character < 0xa0);
    bool turns_text = (character >= 0x2028 && character <= 0x202e) ||
                      (character >= 0x2066 && character <= 0x2069);
    return !is_control && !turns_text && character != AUDIT_NO_CHARACTER;
}

static bool looks_quoted(const char *text, size_t size)
{
    return size > OPENING_SIZE && !memcmp(text, OPENING, OPENING_SIZE) && text[size - 1] == ']';
}

static void quote(const char *text, size_t size, bool needed, char *quoted)
{
    if (!needed && !looks_quoted(text, size)) {
        *(char *)mempcpy(quoted, text, size) = 0;
        return;
    }
    quoted = stpcpy(quoted, OPENING);
    for (size_t i = 0; i < size; i++)
        quoted += sprintf(quoted, "%02x", (uint8_t)text[i]);
    stpcpy(quoted, "]");
}

void audit_quote_for_file(const char *text, size_t size, char *quoted)
{
    bool needed = memchr(text, '\n', size) || memchr(text, '\r', size) || memchr(text, 0, size);
    quote(text, size, needed, quoted);
}

void audit_quote_for_display(const char *text, size_t size, char *quoted)
{
    bool needed = false;
    for (const char *at = text; at < text + size;)
        needed |= !is_fit_to_show(audit_encoding_read(&audit_utf8, &at, text + size));
    quote(text, size, needed, quoted);
}

int audit_hex_digit(int digit)
{
    if (digit >= '0' && digit <= '9')
        return digit - '0';
    digit |= 'a' - 'A';
    return digit >= 'a' && digit <= 'f' ? digit - 'a' + 10 : -1;
}

size_t audit_unquote(char *text, size_t size)
{
    if (!looks_quoted(text, size) || size % 2)
        return size;
    const char *digits = text + OPENING_SIZE;
    size_t count = size - OPENING_SIZE - 1;
    for (size_t i = 0; i < count; i++)
        if (audit_hex_digit(digits[i]) < 0)
            return size;
    for (size_t i = 0; i < count / 2; i++)
        text[i] = (char)(audit_hex_digit(digits[2 * i]) * 16 + audit_hex_digit(digits[2 * i + 1]));
    return count / 2;
}

void audit_print_escaped(FILE *out, const char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        const char *start = text;
        bool is_fit = is_fit_to_show(audit_encoding_read(&audit_utf8, &text, end));
        for (; start < text; start++)
            if (is_fit)
                putc(*start, out);
            else
                fprintf(out, "\\x%02x", (uint8_t)*start);
    }
}
