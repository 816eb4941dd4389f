/* Turns text into the units that a format hashes, and back. */
#include "candidates/codec.h"

#include <locale.h>
#include <string.h>
#include <wctype.h>

static const struct audit_format plain_text = {
    .name = "plain text", .text = AUDIT_BYTES, .max_length = AUDIT_MAX_LENGTH, .unit_mask = 0xff};

static void fold_case(struct audit_codec *codec)
{
    locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    for (int byte = 0; byte < 256; byte++) {
        wint_t character = codec->target.characters[byte];
        wint_t upper = unicode ? towupper_l(character, unicode) : towupper(character);
        char bytes[4];
        /* Windows leaves the dotless i alone. */
        if ((upper < 0x80) == (byte < 0x80) && audit_encoding_write(&codec->target, upper, bytes))
            codec->folded[byte] = (uint8_t)bytes[0];
    }
    if (unicode)
        freelocale(unicode);
}

int audit_codec_init(struct audit_codec *codec, const struct audit_format *format,
                     const char *input, const char *target)
{
    codec->format = format ? format : &plain_text;
    enum audit_text text = codec->format->text;
    input = input ? input : "UTF-8";
    if (!target)
        target = text == AUDIT_OEM ? "CP850" : audit_encoding_is_wide(input) ? "UTF-8" : input;
    int status = audit_encoding_open(input, &codec->input);
    if (status || (status = audit_encoding_open(target, &codec->target)))
        return status;
    if (codec->target.wide)
        return audit_fail(EINVAL, "--target-encoding takes UTF-8 or a one-byte code page");
    if (text == AUDIT_OEM && codec->target.is_utf8)
        return audit_fail(EINVAL, "%s needs a one-byte target encoding, such as CP850",
                          codec->format->name);
    codec->keeps_bytes =
        text != AUDIT_UTF16 && codec->input.is_utf8 == codec->target.is_utf8 &&
        !memcmp(codec->input.characters, codec->target.characters, sizeof codec->input.characters);
    for (int byte = 0; byte < 256; byte++)
        codec->folded[byte] = (uint8_t)byte;
    if (text == AUDIT_OEM)
        fold_case(codec);
    return 0;
}

struct audit_symbol audit_codec_byte(const struct audit_codec *codec, uint8_t byte)
{
    return (struct audit_symbol){1, {codec->folded[byte]}};
}

struct audit_symbol audit_codec_symbol(const struct audit_codec *codec, uint32_t character)
{
    struct audit_symbol symbol = {0};
    if (codec->format->text == AUDIT_UTF16) {
        if (character < 0x10000)
            return (struct audit_symbol){1, {(uint16_t)character}};
        if (character < AUDIT_NO_CHARACTER)
            symbol = (struct audit_symbol){
                2, {0xd800 + ((character - 0x10000) >> 10), 0xdc00 + (character & 0x3ff)}};
        return symbol;
    }
    char bytes[4];
    symbol.length = (uint16_t)audit_encoding_write(&codec->target, character, bytes);
    for (int i = 0; i < symbol.length; i++)
        symbol.units[i] = codec->folded[(uint8_t)bytes[i]];
    return symbol;
}

bool audit_codec_same(const struct audit_codec *codec, const struct audit_symbol *a,
                      const struct audit_symbol *b)
{
    if (a->length != b->length)
        return false;
    for (int i = 0; i < a->length; i++)
        if ((a->units[i] ^ b->units[i]) & codec->format->unit_mask)
            return false;
    return true;
}

static void append(struct audit_word *word, uint16_t unit)
{
    if (word->length < AUDIT_MAX_LENGTH)
        word->units[word->length] = unit;
    word->length++;
}

bool audit_codec_encode(const struct audit_codec *codec, const struct audit_encoding *from,
                        const char *text, size_t size, struct audit_word *word)
{
    const char *end = text + size;
    bool keeps_bytes = codec->keeps_bytes && from->is_utf8 == codec->input.is_utf8;
    size_t ascii = 0, most = size < AUDIT_MAX_LENGTH ? size : AUDIT_MAX_LENGTH;
    for (; ascii < most && !(text[ascii] & 0x80); ascii++)
        word->units[ascii] = codec->folded[(uint8_t)text[ascii]];
    word->length = word->characters = (uint32_t)ascii;
    for (text += ascii; text < end; word->characters++) {
        const char *start = text;
        uint32_t character = audit_encoding_read(from, &text, end);
        if (keeps_bytes) {
            while (start < text)
                append(word, codec->folded[(uint8_t)*start++]);
            continue;
        }
        struct audit_symbol symbol = audit_codec_symbol(codec, character);
        if (!symbol.length)
            return false;
        for (int i = 0; i < symbol.length; i++)
            append(word, symbol.units[i]);
    }
    return true;
}

static size_t decode_utf16(const uint16_t *units, uint32_t length, char *text)
{
    size_t size = 0;
    for (uint32_t i = 0; i < length; i++) {
        uint32_t character = units[i];
        if (character >> 10 == 0xd800 >> 10 && i + 1 < length)
            character = 0x10000 + ((character & 0x3ff) << 10 | (units[++i] & 0x3ff));
        size += audit_encoding_write(&audit_utf8, character, text + size);
    }
    return size;
}

size_t audit_codec_decode(const struct audit_codec *codec, const uint16_t *units, uint32_t length,
                          char text[AUDIT_MAX_PASSWORD_BYTES])
{
    if (codec->format->text == AUDIT_UTF16)
        return decode_utf16(units, length, text);
    bool converts = !codec->target.is_utf8;
    for (uint32_t i = 0; i < length; i++)
        converts &= codec->target.characters[units[i]] < 0x10000;
    size_t size = 0;
    for (uint32_t i = 0; i < length; i++)
        if (converts)
            size +=
                audit_encoding_write(&audit_utf8, codec->target.characters[units[i]], text + size);
        else
            text[size++] = (char)units[i];
    return size;
}
