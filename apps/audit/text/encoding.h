/* Encodings of text: UTF-8, and those with one byte for each character. */
#ifndef AUDIT_TEXT_ENCODING_H
#define AUDIT_TEXT_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { AUDIT_NO_CHARACTER = 0x110000 };

struct audit_encoding {
    const char *name;
    const char *wide; /* UTF-16 or UTF-32, if that was asked for: the rest is then UTF-8's */
    bool is_utf8;
    uint32_t characters[256], highest;
};

extern const struct audit_encoding audit_utf8;

/* Whether it names a form of UTF-16 or UTF-32, whose files are read through iconv as UTF-8. */
bool audit_encoding_is_wide(const char *name);

/* Takes iconv's names and John the Ripper's. */
int audit_encoding_open(const char *name, struct audit_encoding *encoding);

/* Reads one character and moves `at`; past one byte if it gives AUDIT_NO_CHARACTER. */
uint32_t audit_encoding_read(const struct audit_encoding *encoding, const char **at,
                             const char *end);

/* Returns the number of bytes: 0 if the encoding lacks the character. */
size_t audit_encoding_write(const struct audit_encoding *encoding, uint32_t character,
                            char bytes[4]);

bool audit_is_utf8(const char *text, size_t size);

#endif
