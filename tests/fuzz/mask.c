/* Masks and word lists: pieces follow one another without a gap, and each candidate fits its format
 * and is printed as text that gives the same units again.
 *
 * The input's first byte picks the format. Lines with the mask, ?1 and ?2 follow, then any words.
 */
#include "candidates/space.h"
#include "support.h"
#include "support/array.h"

enum { MOST_PIECES = 20 };

static const struct audit_codec *codec_for(uint8_t choice)
{
    static const struct {
        const struct audit_format *format;
        const char *input, *target;
    } setups[] = {
        {&audit_nt, NULL, NULL},         {&audit_lm, NULL, NULL},     {&audit_descrypt, NULL, NULL},
        {&audit_argon2, NULL, "KOI8-R"}, {&audit_nt, "CP1252", NULL}, {NULL, NULL, NULL},
    };
    static struct audit_codec codecs[AUDIT_COUNT(setups)];
    size_t i = choice % AUDIT_COUNT(setups);
    if (!codecs[i].format)
        REQUIRE(!audit_codec_init(&codecs[i], setups[i].format, setups[i].input, setups[i].target));
    return &codecs[i];
}

static void check_candidate(const struct audit_codec *codec, const struct audit_block *block,
                            uint64_t index)
{
    uint16_t units[AUDIT_MAX_LENGTH];
    char text[AUDIT_MAX_PASSWORD_BYTES];
    struct audit_word word;
    REQUIRE(block->length <= codec->format->max_length && index < audit_block_size(block));
    audit_block_candidate(block, index, units);
    size_t size = audit_codec_decode(codec, units, block->length, text);
    REQUIRE(audit_codec_encode(codec, &audit_utf8, text, size, &word));
    REQUIRE(word.length == block->length &&
            !memcmp(word.units, units, word.length * sizeof *units));
}

static void check_space(struct audit_space *space, const struct audit_codec *codec)
{
    struct audit_piece piece;
    uint64_t position = 0;
    for (int i = 0; i < MOST_PIECES && audit_space_next(space, &piece) > 0; i++) {
        REQUIRE(piece.position == position && piece.count);
        position += piece.count;
        check_candidate(codec, &piece.block, piece.first);
        check_candidate(codec, &piece.block, piece.first + piece.count - 1);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    const struct audit_codec *codec = codec_for(data[0]);
    char *text = fuzz_text(data, size), *rest = text + 1;
    struct audit_plan plan = {.min_length = -1, .max_length = -1};
    plan.mask = strsep(&rest, "\n");
    plan.custom_sets[0] = strsep(&rest, "\n");
    plan.custom_sets[1] = strsep(&rest, "\n");
    if (rest)
        plan.wordlist = fuzz_file("words", rest, size - (size_t)(rest - text));
    struct audit_space *space = NULL;
    if (!audit_space_open(&plan, codec, &space))
        check_space(space, codec);
    audit_space_close(space);
    free(text);
    return 0;
}
