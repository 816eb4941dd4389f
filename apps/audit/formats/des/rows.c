/* A block's keys as the kernel reads them. */
#include "formats/des/rows.h"

#include <string.h>

/* So that every offset on a strip, and among the words, fits in 32 bits. */
enum { LANES = 32, MAX_WORDS = 1 << 26 };

typedef uint32_t row[DES_UNIT_PLANES];

static bool has_strip(const struct des_place *place)
{
    return place->stride < LANES;
}

static size_t row_count(const struct des_place *place)
{
    if (has_strip(place))
        return des_strip_words(place, LANES);
    return place->is_word ? 0 : place->count + 1;
}

int audit_des_plan_rows(const struct audit_block *block, struct des_rows *rows)
{
    if (block->word_count > MAX_WORDS)
        return audit_fail(EINVAL, "a block for DES holds at most %d words", MAX_WORDS);
    audit_des_places(block, rows->places);
    size_t count = DES_BYTE_ROWS;
    for (int at = 0; at < DES_PLACES; at++) {
        rows->first_row[at] = count;
        count += row_count(&rows->places[at]);
    }
    rows->words_at = rows->bytes = count * sizeof(row);
    if (block->per_word >= LANES)
        rows->bytes += (block->word_count + 1) * block->word_length;
    return 0;
}

static void spread_unit(uint16_t unit, row planes)
{
    for (int bit = 0; bit < DES_UNIT_PLANES; bit++)
        planes[bit] = -(uint32_t)(unit >> bit & 1);
}

void audit_des_fill_rows(const struct audit_block *block, const struct des_rows *rows, void *memory)
{
    row *all = memory;
    for (int unit = 0; unit < DES_BYTE_ROWS; unit++)
        spread_unit(unit, all[unit]);
    for (int at = 0; at < DES_PLACES; at++) {
        const struct des_place *place = &rows->places[at];
        row *own = all + rows->first_row[at];
        if (has_strip(place))
            audit_des_fill_strip(place, row_count(place), *own, DES_UNIT_PLANES, 1);
        else
            for (size_t digit = 0; digit < row_count(place); digit++)
                spread_unit(des_place_unit(place, digit < place->count ? digit : 0), own[digit]);
    }
    if (rows->bytes == rows->words_at)
        return;
    /* Lanes past the block's end read one word more. */
    uint8_t *words = (uint8_t *)memory + rows->words_at;
    size_t units = block->word_count * block->word_length;
    for (size_t i = 0; i < units; i++)
        words[i] = (uint8_t)block->words[i];
    memset(words + units, 0, block->word_length);
}

static struct des_divisor divisor(uint32_t by)
{
    uint32_t shift = 0;
    while (1u << shift < by)
        shift++;
    return (struct des_divisor){((UINT64_C(1) << (31 + shift)) + by - 1) / by, shift};
}

void audit_des_aim_launch(const struct audit_block *block, const struct des_rows *rows,
                          uint64_t first, struct des_launch *launch)
{
    launch->first = first;
    launch->words = rows->words_at + first / block->per_word * block->word_length;
    launch->word_at = block->word_at;
    launch->word_length = block->word_length;
    launch->word_offset = (uint32_t)first;
    for (uint32_t at = 0; at < DES_PLACES; at++) {
        const struct des_place *place = &rows->places[at];
        uint32_t count = place->is_word ? 1 : place->count;
        launch->places[at] = (struct des_launch_place){
            .count = count,
            .by_count = divisor(count),
            .first_digit = first / place->stride % count,
            .stride = has_strip(place) ? place->stride : LANES,
            .period = has_strip(place) ? place->stride * count : 0,
            .row = rows->first_row[at],
        };
    }
}
