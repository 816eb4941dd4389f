/* NT for passwords of one MD4 block, in the order of plan.h: an item takes one outer, and the
 * second axis of the launch cuts the tile into slices. */

LULL_FUNCTION void decode_outer(LULL_GLOBAL const struct audit_block *block, uint32_t tile_places,
                                uint64_t outer, uint32_t *words)
{
    LULL_GLOBAL const uint16_t *units = audit_block_units(block);
    uint32_t length = block->length, word_at = block->word_at, word_length = block->word_length;
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        words[i] = 0;
#pragma unroll 1
    for (uint32_t at = 0; at < length; at++) {
        if (tile_places >> at & 1 || at - word_at < word_length)
            continue;
        uint32_t digit = audit_take_digit(&outer, block->places[at].count);
        uint32_t value = (uint32_t)units[block->places[at].start + digit] << at % 2 * 16;
#pragma unroll
        for (int i = 0; i < WORDS; i++)
            words[i] |= i == at / 2 ? value : 0;
    }
    units += block->words + outer * word_length;
#pragma unroll
    for (uint32_t at = 0; at < 2 * WORDS; at++)
        if (at - word_at < word_length)
            words[at / 2] |= (uint32_t)units[at - word_at] << at % 2 * 16;
}

/* What the loop over a row needs besides the row. */
struct item {
    const struct nt_launch *launch;
    LULL_GLOBAL const struct audit_block *block;
    LULL_GLOBAL const struct inner_value *values;
    LULL_GLOBAL const uint32_t *filters;
    LULL_GLOBAL struct audit_hits *hits;
    uint32_t row;
};

/* `found` has a bit for each inner value from `inner` on. */
LULL_FUNCTION void report(const struct item *item, uint32_t inner, uint32_t found)
{
    const struct nt_launch *launch = item->launch;
#pragma unroll 1
    for (; found; found >>= 1, inner++) {
        uint64_t outer = launch->first_outer + lull_item(0), index = 0, weight = 1;
        uint32_t in_row = inner, row = item->row;
#pragma unroll 1
        for (uint32_t at = 0; found & 1 && at < item->block->length; at++) {
            uint32_t count = item->block->places[at].count;
            bool is_inner = launch->inner_places >> at & 1, is_row = launch->row_places >> at & 1;
            uint64_t number = is_inner ? in_row : is_row ? row : outer;
            index += weight * audit_take_digit(&number, count);
            weight *= count;
            in_row = is_inner ? number : in_row;
            row = is_row ? number : row;
            outer = is_inner || is_row ? outer : number;
        }
        index += outer * weight;
        if (found & 1 && index - launch->first < launch->count)
            audit_hit(item->hits, index);
    }
}

#ifndef LAST

/* Meets the target in the middle. Going back, the first steps need no rotation, since the values
 * that they rotate are the row's. */
LULL_FUNCTION void try_values(const struct item *item, const struct row *row, uint32_t inner,
                              const int count)
{
    const struct nt_launch *launch = item->launch;
    uint32_t forward[AT_ONCE], backward[AT_ONCE];
    bool any = false;
#pragma unroll
    for (int i = 0; i < count; i++) {
        struct inner_value value = (item->values + inner)[i];
        uint32_t state[4];
        run_forward(launch, row, value, state);
        forward[i] = state[LAST_STEP % 4];
#pragma unroll
        for (int k = 0; k < 4; k++)
            state[k] = row->undone[k];
        state[LAST_USE % 4] -= value.word;
#pragma unroll
        for (int step = LAST_USE - 1; step > LAST_USE - 4; step--)
            state[step % 4] = row->sums[step % 3] - md4_mix(step, state);
        backward[i] = state[LAST_STEP % 4];
        any |= forward[i] == backward[i];
    }
    if (!any)
        return;
    uint32_t found = 0;
#pragma unroll
    for (int i = 0; i < count; i++)
        found |= (uint32_t)(forward[i] == backward[i]) << i;
    report(item, inner, found);
}

#else

/* No load from a fine filter may push the coarse one out of the first cache, which costs a third of
 * the speed. The kind of load here and in later_filter_word() is the steadiest pair on an H100. */
LULL_FUNCTION uint32_t first_filter_word(const struct item *item, uint32_t key)
{
    LULL_GLOBAL const uint32_t *place =
        item->filters + COARSE_WORDS + (key >> item->launch->filter_shift);
#ifdef COARSE
    uint32_t word = 0;
    if (((LULL_GLOBAL const uint8_t *)item->filters)[key >> COARSE_SHIFT] & coarse_bits(key))
        asm volatile("ld.global.cg.u32 %0, [%1];" : "=r"(word) : "l"(place));
    return word;
#else
    return *place;
#endif
}

LULL_FUNCTION uint32_t later_filter_word(const struct item *item, int which, uint32_t key)
{
    LULL_GLOBAL const uint32_t *place =
        item->filters + filter_place(item->launch->filter_shift, which, key);
#ifdef COARSE
    uint32_t word;
    asm volatile("ld.global.nc.L1::no_allocate.u32 %0, [%1];" : "=r"(word) : "l"(place));
    return word;
#else
    return *place;
#endif
}

LULL_FUNCTION uint32_t addend_of(const struct row *row, int step, uint32_t inner_word)
{
    return row->addends[step] + (md4_word(step) == INNER ? inner_word : 0);
}

LULL_FUNCTION bool other_keys_pass(const struct item *item, const struct row *row,
                                   uint32_t inner_word, uint32_t *state)
{
#pragma unroll
    for (int which = 1; which < KEYS; which++) {
        int step = LAST_STEP + which;
        uint32_t key = state[step % 4] + md4_mix(step, state) + addend_of(row, step, inner_word);
        if (!word_passes(later_filter_word(item, which, key), key))
            return false;
        state[step % 4] = lull_rotate_left(key, md4_shift(step));
    }
    return true;
}

/* All the first look-ups start before any is needed. */
LULL_FUNCTION void try_values(const struct item *item, const struct row *row, uint32_t inner,
                              const int count)
{
    uint32_t states[AT_ONCE][4], keys[AT_ONCE], words[AT_ONCE], found = 0;
    bool any = false;
#pragma unroll
    for (int i = 0; i < count; i++) {
        struct inner_value value = (item->values + inner)[i];
        run_forward(item->launch, row, value, states[i]);
        keys[i] = states[i][LAST % 4] + addend_of(row, LAST, value.word);
        words[i] = first_filter_word(item, keys[i]);
    }
#pragma unroll
    for (int i = 0; i < count; i++)
        any |= word_passes(words[i], keys[i]);
    if (!any)
        return;
#pragma unroll
    for (int i = 0; i < count; i++)
        if (word_passes(words[i], keys[i]) &&
            other_keys_pass(item, row, item->values[inner + i].word, states[i]))
            found |= 1u << i;
    report(item, inner, found);
}

#endif

LULL_FUNCTION void walk_slice(struct item *item, LULL_GLOBAL const uint32_t *rows)
{
    const struct nt_launch *launch = item->launch;
    uint32_t outer_words[WORDS], words[16] = {0};
    decode_outer(item->block, launch->inner_places | launch->row_places,
                 launch->first_outer + lull_item(0), outer_words);
    words[14] = 16 * item->block->length;

    uint32_t at = lull_group(1) * launch->slice;
    uint32_t left = min(launch->slice, launch->inner * launch->rows - at);
    item->row = at / launch->inner;
    for (at %= launch->inner; left; at = 0, item->row++) {
#pragma unroll
        for (int i = 0; i < WORDS; i++)
            words[i] = outer_words[i] + (rows + item->row * WORDS)[i];
#ifdef HEAD
        words[0] = 0;
#endif
        struct row row;
        start_row(launch, words, &row);
        uint32_t end = min(launch->inner, at + left);
        left -= end - at;
#pragma unroll 1
        for (; at + AT_ONCE <= end; at += AT_ONCE)
            try_values(item, &row, at, AT_ONCE);
#pragma unroll 1
        for (; at < end; at++)
            try_values(item, &row, at, 1);
    }
}

/* `values` is the inner table, and then the table of rows. */
LULL_KERNEL void LULL_BOUNDS(256, 3)
    nt_short(struct nt_launch launch, LULL_GLOBAL const struct audit_block *LULL_RESTRICT block,
             LULL_GLOBAL const struct inner_value *LULL_RESTRICT values,
             LULL_GLOBAL const uint32_t *LULL_RESTRICT filters,
             LULL_GLOBAL struct audit_hits *LULL_RESTRICT hits)
{
    struct item item = {&launch, block, values, filters, hits, 0};
    if (lull_item(0) < launch.outers)
        walk_slice(&item, (LULL_GLOBAL const uint32_t *)(values + launch.inner));
}
