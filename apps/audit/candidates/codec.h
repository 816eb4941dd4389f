/* Turns text into the units that a format hashes, and back. */
#ifndef AUDIT_CANDIDATES_CODEC_H
#define AUDIT_CANDIDATES_CODEC_H

#include "formats/format.h"
#include "text/encoding.h"

enum { AUDIT_MAX_PASSWORD_BYTES = 3 * AUDIT_MAX_LENGTH };

/* The units of one character. */
struct audit_symbol {
    uint16_t length;
    uint16_t units[4];
};

struct audit_codec {
    const struct audit_format *format;
    struct audit_encoding input, target;
    bool keeps_bytes;    /* input is hashed as it is, valid or not */
    uint8_t folded[256]; /* what the format makes of each byte */
};

/* Any argument may be NULL. Without a format, the units are bytes. */
int audit_codec_init(struct audit_codec *codec, const struct audit_format *format,
                     const char *input, const char *target);

/* Has a length of 0 if the target encoding lacks the character. */
struct audit_symbol audit_codec_symbol(const struct audit_codec *codec, uint32_t character);
struct audit_symbol audit_codec_byte(const struct audit_codec *codec, uint8_t byte);

/* Whether the format cannot tell the two apart. */
bool audit_codec_same(const struct audit_codec *codec, const struct audit_symbol *a,
                      const struct audit_symbol *b);

struct audit_word {
    uint32_t length, characters; /* `length` may exceed what `units` holds */
    uint16_t units[AUDIT_MAX_LENGTH];
};

/* Returns false if the text is not valid, or cannot be written in the target encoding. */
bool audit_codec_encode(const struct audit_codec *codec, const struct audit_encoding *from,
                        const char *text, size_t size, struct audit_word *word);

/* Gives UTF-8, or else the bytes as they are. Returns the size. */
size_t audit_codec_decode(const struct audit_codec *codec, const uint16_t *units, uint32_t length,
                          char text[AUDIT_MAX_PASSWORD_BYTES]);

#endif
