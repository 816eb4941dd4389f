/* A block's candidates as planes. */
#include "formats/des/places.h"

void audit_des_places(const struct audit_block *block, struct des_place places[DES_PLACES])
{
    static const uint16_t zero;
    uint64_t stride = 1;
    for (uint32_t at = 0; at < DES_PLACES; at++) {
        const struct audit_place *place = &block->places[at];
        if (at >= block->length) {
            places[at] = (struct des_place){stride, 1, &zero, 1, false};
        } else if (place->units) {
            places[at] = (struct des_place){stride, place->count, place->units, 1, false};
            stride *= place->count;
        } else {
            places[at] =
                (struct des_place){block->per_word, block->word_count,
                                   block->words + (at - block->word_at), block->word_length, true};
        }
    }
}

/* One bit of each of eight bytes, as a byte. */
static uint32_t gather_bit(uint64_t bytes, int bit)
{
    return (bytes >> bit & 0x0101010101010101) * 0x0102040810204080 >> 56;
}

void audit_des_fill_strip(const struct des_place *place, size_t words, uint32_t *strip,
                          size_t word_step, size_t plane_step)
{
    uint64_t digit = 0, left = place->stride;
    for (size_t word = 0; word < words; word++) {
        uint64_t bytes[4] = {0};
#pragma GCC unroll 32
        for (int lane = 0; lane < 32; lane++) {
            bytes[lane / 8] |= (uint64_t)(uint8_t)des_place_unit(place, digit) << lane % 8 * 8;
            if (!--left) {
                left = place->stride;
                digit = digit + 1 < place->count ? digit + 1 : 0;
            }
        }
#pragma GCC unroll 8
        for (int bit = 0; bit < DES_UNIT_PLANES; bit++)
            strip[word * word_step + bit * plane_step] =
                gather_bit(bytes[0], bit) | gather_bit(bytes[1], bit) << 8 |
                gather_bit(bytes[2], bit) << 16 | gather_bit(bytes[3], bit) << 24;
    }
}
