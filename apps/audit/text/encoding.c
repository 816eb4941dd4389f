/* Encodings of text: UTF-8, and those with one byte for each character. */
#include "text/encoding.h"

#include "support/array.h"

#include <endian.h>
#include <iconv.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

const struct audit_encoding audit_utf8 = {.name = "UTF-8", .is_utf8 = true};

static const char *iconv_name(const char *name)
{
    static const char *const aliases[][2] = {
        {"utf8", "UTF-8"}, {"raw", "ISO-8859-1"}, {"ansi", "ISO-8859-1"}, {"8859-1", "ISO-8859-1"}};
    for (size_t i = 0; i < AUDIT_COUNT(aliases); i++)
        if (!strcasecmp(name, aliases[i][0]))
            return aliases[i][1];
    return name;
}

/* Returns false if the byte is only the start of a character. */
static bool convert_byte(iconv_t converter, char byte, uint32_t *character)
{
    uint32_t wide = htole32(AUDIT_NO_CHARACTER);
    char *from = &byte, *to = (char *)&wide;
    size_t left = 1, room = sizeof wide;
    bool is_part = iconv(converter, &from, &left, &to, &room) == (size_t)-1 && errno == EINVAL;
    iconv(converter, NULL, NULL, &to, &room); /* some code pages wait for a combining mark */
    *character = le32toh(wide);
    return !is_part;
}

bool audit_encoding_is_wide(const char *name)
{
    static const char *const starts[] = {"UTF-16", "UTF16", "UTF-32", "UTF32", "UCS"};
    for (size_t i = 0; i < AUDIT_COUNT(starts); i++)
        if (!strncasecmp(name, starts[i], strlen(starts[i])))
            return true;
    return false;
}

int audit_encoding_open(const char *name, struct audit_encoding *encoding)
{
    *encoding = (struct audit_encoding){.name = iconv_name(name),
                                        .wide = audit_encoding_is_wide(name) ? name : NULL};
    encoding->is_utf8 = encoding->wide || !strcasecmp(encoding->name, "UTF-8");
    if (encoding->is_utf8)
        return 0;
    iconv_t converter = iconv_open("UTF-32LE", encoding->name);
    if (converter == (iconv_t)-1)
        return audit_fail(EINVAL, "unknown encoding '%s'; `iconv -l` lists them", name);
    bool usable = true;
    for (uint32_t byte = 0; byte < 256; byte++)
        usable &= convert_byte(converter, (char)byte, &encoding->characters[byte]) &&
                  (byte < ' ' || byte > '~' || encoding->characters[byte] == byte);
    iconv_close(converter);
    for (int byte = 0; byte < 256; byte++)
        if (encoding->characters[byte] != AUDIT_NO_CHARACTER)
            encoding->highest = MAX(encoding->highest, encoding->characters[byte]);
    if (!usable)
        return audit_fail(
            EINVAL, "cannot use the encoding %s: choose UTF-8, UTF-16 or a one-byte code page",
            name);
    return 0;
}

static uint32_t read_utf8(const char **at, const char *end)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    uint8_t lead = (uint8_t) * (*at)++;
    if (lead < 0x80)
        return lead;
    int more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    if (lead < 0xc0 || lead > 0xf4 || end - *at < more)
        return AUDIT_NO_CHARACTER;
    uint32_t character = lead & (0x3f >> more);
    for (int i = 0; i < more; i++) {
        if (((*at)[i] & 0xc0) != 0x80)
            return AUDIT_NO_CHARACTER;
        character = character << 6 | ((*at)[i] & 0x3f);
    }
    if (character < least[more] || character > 0x10ffff || character >> 11 == 0xd800 >> 11)
        return AUDIT_NO_CHARACTER;
    *at += more;
    return character;
}

uint32_t audit_encoding_read(const struct audit_encoding *encoding, const char **at,
                             const char *end)
{
    return encoding->is_utf8 ? read_utf8(at, end) : encoding->characters[(uint8_t) * (*at)++];
}

static size_t write_utf8(uint32_t character, char bytes[4])
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    for (size_t i = more; i; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(leads[more] | character);
    return more + 1;
}

size_t audit_encoding_write(const struct audit_encoding *encoding, uint32_t character,
                            char bytes[4])
{
    if (character >= AUDIT_NO_CHARACTER || character >> 11 == 0xd800 >> 11)
        return 0;
    if (encoding->is_utf8 || character < 0x80)
        return write_utf8(character, bytes);
    for (int byte = 0x80; byte < 256 && character <= encoding->highest; byte++)
        if (encoding->characters[byte] == character) {
            bytes[0] = (char)byte;
            return 1;
        }
    return 0;
}

bool audit_is_utf8(const char *text, size_t size)
{
    for (const char *end = text + size; text < end;)
        if (read_utf8(&text, end) == AUDIT_NO_CHARACTER)
            return false;
    return true;
}
