/* The numbers and encoded bytes in a hash line. */
#include "formats/kdf/fields.h"

#include "support/error.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

struct encoding {
    const char *name, *digits;
    unsigned bits; /* in one digit */
    bool any_case;
};

static const struct encoding hex = {"hexadecimal", "0123456789abcdef", 4, true};
static const struct encoding base64 = {
    "base64", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", 6, false};

bool audit_field_skip(const char **text, const char *prefix)
{
    if ((**text | 0x20) != (*prefix | 0x20) || /* a million lines each meet twenty prefixes */
        strncasecmp(*text, prefix, strlen(prefix)) != 0)
        return false;
    *text += strlen(prefix);
    return true;
}

int audit_field_number(const char **text, const char *name, uint32_t least, uint32_t most,
                       uint32_t *value)
{
    if (!isdigit((unsigned char)**text))
        return audit_fail(EINVAL, "%s is not a number", name);
    uint64_t number = 0;
    for (; isdigit((unsigned char)**text) && number <= most; ++*text)
        number = number * 10 + (**text - '0');
    if (number < least || number > most)
        return audit_fail(EINVAL, "%s must be from %u to %u", name, least, most);
    *value = number;
    return 0;
}

static int decode(const struct encoding *encoding, const char *text, size_t length,
                  struct audit_field field, uint8_t *bytes)
{
    size_t size = length * encoding->bits / 8;
    uint32_t held = 0, held_bits = 0, count = 0;
    for (size_t at = 0; at < length && count < field.most; at++) {
        int letter = text[at] == '.' ? '+' : (unsigned char)text[at]; /* passlib's base64 */
        const char *digit = strchr(encoding->digits, encoding->any_case ? tolower(letter) : letter);
        if (!digit)
            return audit_fail(EINVAL, "character %zu of %s is not %s", at + 1, field.name,
                              encoding->name);
        held = held << encoding->bits | (uint32_t)(digit - encoding->digits);
        held_bits += encoding->bits;
        if (held_bits >= 8) {
            held_bits -= 8;
            bytes[count++] = held >> held_bits;
        }
    }
    if (!length && field.least)
        return audit_fail(EINVAL, "%s is missing", field.name);
    if (length * encoding->bits % 8 >= encoding->bits)
        return audit_fail(EINVAL, "%s is cut short: %zu %s characters make no whole bytes",
                          field.name, length, encoding->name);
    if (size < field.least || size > field.most)
        return audit_fail(EINVAL, "%s has %zu bytes, and must have from %u to %u", field.name, size,
                          field.least, field.most);
    return (int)size;
}

int audit_field_hex(const char **text, struct audit_field field, uint8_t *bytes)
{
    const char *start = *text;
    *text = strchrnul(start, field.end);
    return decode(&hex, start, *text - start, field, bytes);
}

int audit_field_base64(const char **text, struct audit_field field, uint8_t *bytes)
{
    const char *start = *text;
    *text = strchrnul(start, field.end);
    size_t length = *text - start;
    for (int padding = 0; padding < 2 && length && start[length - 1] == '='; padding++)
        length--;
    return decode(&base64, start, length, field, bytes);
}

char *audit_put_base64(char *text, const uint8_t *bytes, size_t count)
{
    uint32_t held = 0, held_bits = 0;
    for (size_t at = 0; at < count; at++) {
        held = held << 8 | bytes[at];
        for (held_bits += 8; held_bits >= 6; held_bits -= 6)
            *text++ = base64.digits[held >> (held_bits - 6) & 63];
    }
    if (held_bits)
        *text++ = base64.digits[held << (6 - held_bits) & 63];
    *text = '\0';
    return text;
}
