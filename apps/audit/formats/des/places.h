/* A block's candidates as planes, with no transposing for each batch and no idle lanes.
 *
 * Lanes hold consecutive candidates. So a place that keeps its unit for at least as many candidates
 * as there are lanes shows two units at most. Any other place has a short period, and its planes
 * are a window, at any offset, on a strip that is transposed once for the block. */
#ifndef AUDIT_FORMATS_DES_PLACES_H
#define AUDIT_FORMATS_DES_PLACES_H

#include "formats/format.h"

enum { DES_PLACES = 8, DES_UNIT_PLANES = 8 };

/* Candidate i has the unit of digit i / stride % count. */
struct des_place {
    uint64_t stride, count;
    const uint16_t *units;
    uint32_t step; /* from one digit's unit to the next's */
    bool is_word;
};

/* Places past the block's length hold a zero. */
void audit_des_places(const struct audit_block *block, struct des_place places[DES_PLACES]);

static inline uint16_t des_place_unit(const struct des_place *place, uint64_t digit)
{
    return place->units[digit * place->step];
}

/* How many 32-bit words of each plane a window of `lanes` can reach on the place's strip, and two
 * more for reading it in whole words. */
static inline size_t des_strip_words(const struct des_place *place, uint32_t lanes)
{
    return (place->stride * place->count + lanes) / 32 + 2;
}

/* Writes word w of the plane for bit b to strip[w * word_step + b * plane_step]. */
void audit_des_fill_strip(const struct des_place *place, size_t words, uint32_t *strip,
                          size_t word_step, size_t plane_step);

#endif
