/* Masks, in John the Ripper's spelling. */
#include "candidates/mask.h"

#include "support/array.h"
#include "text/quote.h"

#include <stdlib.h>
#include <string.h>

/* Sets within sets multiply, and so do wide ranges: each item and each character is a step. */
enum { MOST_STEPS = 1 << 22, SLOTS = 2 * AUDIT_MAX_CHOICES };

struct reader {
    const char *at, *end;
    const struct audit_encoding *encoding;
};

struct builder {
    const struct audit_codec *codec;
    const char *const *custom;
    unsigned open_sets; /* a bit for each of ?1 to ?9 that is being read */
    uint32_t steps, count;
    uint16_t slots[SLOTS]; /* a hash table of indexes in `symbols`, plus 1 */
    struct audit_symbol symbols[AUDIT_MAX_CHOICES];
};

/* A character, or with \xHH a byte of the target encoding. */
struct member {
    uint32_t value;
    bool is_byte;
};

/* Each class is a list of pairs: the first and last byte of a range. */
static const struct {
    char name;
    const char *ranges;
} classes[] = {
    {'l', "az"},   {'u', "AZ"},   {'d', "09"},       {'s', " /:@[`{~"}, {'a', "azAZ09 /:@[`{~"},
    {'h', "09af"}, {'H', "09AF"}, {'b', "\x01\xff"}, {'B', "\x80\xff"}, {'?', "??"},
};

static int read_members(struct builder *set, struct reader *text, bool in_brackets);

/* A terminal may well speak UTF-8 while the word list does not. */
static struct reader start_reading(const char *text, const struct audit_codec *codec)
{
    size_t size = strlen(text);
    return (struct reader){text, text + size,
                           audit_is_utf8(text, size) ? &audit_utf8 : &codec->input};
}

static int take_step(struct builder *set)
{
    if (++set->steps > MOST_STEPS)
        return audit_fail(EINVAL, "it is too intricate: its sets list over %d characters in all",
                          MOST_STEPS);
    return 0;
}

static int add_symbol(struct builder *set, struct audit_symbol symbol)
{
    uint32_t slot = 0;
    for (int i = 0; i < symbol.length; i++)
        slot = (slot + (symbol.units[i] & set->codec->format->unit_mask)) * 0x9e3779b1;
    for (slot = (slot >> 16) % SLOTS; set->slots[slot]; slot = (slot + 1) % SLOTS)
        if (audit_codec_same(set->codec, &set->symbols[set->slots[slot] - 1], &symbol))
            return 0;
    if (set->count == AUDIT_MAX_CHOICES)
        return audit_fail(EINVAL, "a place may have %d characters at most", AUDIT_MAX_CHOICES);
    set->symbols[set->count++] = symbol;
    set->slots[slot] = (uint16_t)set->count;
    return 0;
}

/* Within a range, characters that the target encoding lacks are passed over. */
static int add_range(struct builder *set, struct member first, struct member last)
{
    bool are_bytes = (first.is_byte || last.is_byte) && first.value < 256 && last.value < 256;
    for (uint32_t value = first.value;; value += first.value < last.value ? 1 : -1) {
        struct audit_symbol symbol = are_bytes ? audit_codec_byte(set->codec, (uint8_t)value)
                                               : audit_codec_symbol(set->codec, value);
        if (!symbol.length && (value == first.value || value == last.value))
            return audit_fail(EINVAL, "%s has no character U+%04X; see --target-encoding",
                              set->codec->target.name, value);
        int status = take_step(set);
        if (!status && symbol.length)
            status = add_symbol(set, symbol);
        if (status || value == last.value)
            return status;
    }
}

static int read_member(struct reader *text, struct member *member)
{
    if (*text->at == '\\' && ++text->at == text->end)
        return audit_fail(EINVAL, "it ends in a backslash; write \\\\ for that character");
    *member = (struct member){audit_encoding_read(text->encoding, &text->at, text->end), false};
    if (member->value == AUDIT_NO_CHARACTER)
        return audit_fail(EINVAL, "it is not valid %s; see --encoding", text->encoding->name);
    return 0;
}

static int read_member_or_byte(struct reader *text, struct member *member)
{
    if (strncmp(text->at, "\\x", 2) != 0)
        return read_member(text, member);
    int high = audit_hex_digit(text->at[2]), low = high < 0 ? -1 : audit_hex_digit(text->at[3]);
    if (low < 0)
        return audit_fail(EINVAL, "\\x needs two hexadecimal digits");
    *member = (struct member){(uint32_t)(high * 16 + low), true};
    text->at += 4;
    return 0;
}

static int add_custom(struct builder *set, int index)
{
    if (!set->custom[index])
        return audit_fail(EINVAL, "?%d is not defined; give it as in -%d='[abc]'", index + 1,
                          index + 1);
    if (set->open_sets >> index & 1)
        return audit_fail(EINVAL, "?%d is defined by itself", index + 1);
    struct reader text = start_reading(set->custom[index], set->codec);
    set->open_sets ^= 1u << index;
    int status = read_members(set, &text, false);
    set->open_sets ^= 1u << index;
    return status;
}

static int add_class(struct builder *set, char name)
{
    if (name >= '1' && name <= '9')
        return add_custom(set, name - '1');
    for (size_t i = 0; i < AUDIT_COUNT(classes); i++) {
        if (classes[i].name != name)
            continue;
        int status = 0;
        for (const char *pair = classes[i].ranges; *pair && !status; pair += 2)
            status = add_range(set, (struct member){(uint8_t)pair[0], true},
                               (struct member){(uint8_t)pair[1], true});
        return status;
    }
    if (!name)
        return audit_fail(EINVAL, "it ends in a lone ?; write ?? for that character");
    return audit_fail(EINVAL, "?%c is no set; there are ?l ?u ?d ?s ?a ?h ?H ?b ?B and ?1 to ?9",
                      name);
}

static int read_item(struct builder *set, struct reader *text, bool in_brackets)
{
    if (take_step(set))
        return -EINVAL;
    /* As in [!?], a question mark that closes the brackets is itself. */
    if (*text->at == '?' && !(in_brackets && text->at[1] == ']')) {
        char name = text->at[1];
        text->at += name ? 2 : 1;
        return add_class(set, name);
    }
    if (*text->at == '[' && !in_brackets) {
        text->at++;
        return read_members(set, text, true);
    }
    struct member first, last;
    int status = read_member_or_byte(text, &first);
    if (status)
        return status;
    last = first;
    if (in_brackets && *text->at == '-' && text->at[1] && text->at[1] != ']') {
        text->at++;
        status = read_member_or_byte(text, &last);
    }
    return status ? status : add_range(set, first, last);
}

static int read_members(struct builder *set, struct reader *text, bool in_brackets)
{
    while (text->at < text->end) {
        if (in_brackets && *text->at == ']') {
            text->at++;
            return 0;
        }
        int status = read_item(set, text, in_brackets);
        if (status)
            return status;
    }
    return in_brackets ? audit_fail(EINVAL, "a [ is not closed; write \\[ for that character") : 0;
}

static int read_place(struct builder *set, struct reader *text, struct audit_mask *mask)
{
    struct audit_pattern *pattern = &mask->pattern;
    if (!strncmp(text->at, "?w", 2)) {
        if (mask->has_word)
            return audit_fail(EINVAL, "?w may stand only once");
        mask->has_word = true;
        pattern->word_at = pattern->length;
        text->at += 2;
        return 0;
    }
    if (pattern->length == AUDIT_MAX_LENGTH)
        return audit_fail(EINVAL, "a mask may have %d places at most", AUDIT_MAX_LENGTH);
    set->count = 0;
    memset(set->slots, 0, sizeof set->slots);
    int status = read_item(set, text, false);
    if (status)
        return status;
    if (!set->count)
        return audit_fail(EINVAL, "place %u has no characters", pattern->length + 1);
    struct audit_symbol *symbols = calloc(set->count, sizeof *symbols);
    if (!symbols)
        return audit_no_memory();
    memcpy(symbols, set->symbols, set->count * sizeof *symbols);
    pattern->sets[pattern->length++] = (struct audit_set){symbols, set->count};
    return 0;
}

int audit_mask_parse(const char *text, const char *const custom[AUDIT_CUSTOM_SETS],
                     const struct audit_codec *codec, struct audit_mask *mask)
{
    *mask = (struct audit_mask){.pattern.word_count = 1};
    struct builder set = {.codec = codec, .custom = custom};
    struct reader reader = start_reading(text, codec);
    while (reader.at < reader.end) {
        int status = read_place(&set, &reader, mask);
        if (status)
            return audit_fail(-status, "bad mask '%.200s': %s", text, audit_error());
    }
    return 0;
}

void audit_mask_free(struct audit_mask *mask)
{
    for (uint32_t at = 0; at < mask->pattern.length; at++)
        free((void *)mask->pattern.sets[at].symbols);
}

double audit_pattern_size(const struct audit_pattern *pattern)
{
    double size = 1;
    for (uint32_t at = 0; at < pattern->length; at++)
        size *= pattern->sets[at].count;
    return size;
}
