/* NT's vector code: each lane takes one outer of the plan, and all walk the tile together.
 *
 * The steps are unrolled, but which of them run is decided at run time. Those branches always go
 * the same way, and cost less than a copy of the loop for each inner word would in cache. */
#include "formats/nt/sweep.h"

#include "formats/nt/md4.h"

#include <string.h>
#if AUDIT_SIMD_BYTES > 16
#include <immintrin.h>
#endif

enum {
    WIDTH = AUDIT_SIMD_BYTES / 4,
    VECTORS = NT_VECTORS(AUDIT_SIMD_BYTES),
    LANES = NT_LANES(AUDIT_SIMD_BYTES),
};

typedef uint32_t vector __attribute__((vector_size(AUDIT_SIMD_BYTES)));

typedef union {
    vector vectors[VECTORS];
    uint32_t lanes[LANES];
} batch;

#define INLINE static inline __attribute__((always_inline))
#define EACH_VECTOR(v) _Pragma("GCC unroll 6") for (int v = 0; v < VECTORS; v++)

struct pass {
    batch outer_words[NT_TEXT_WORDS];
    batch addends[3][MD4_WORDS]; /* each round's constant plus the message, less the inner places */
    vector start[VECTORS][4];    /* the state before the inner word's first step */
    batch wanted;                /* one target: the last step's result plus the inner places */
    const struct nt_sweep *sweep;
    uint64_t outer;
    uint32_t lanes_used, row, text_words;
    uint32_t target[4];
    int last_step;
};

/* GCC does not always find the three-input instruction. */
#if AUDIT_SIMD_BYTES == 64
#define TERNARY(x, y, z, table) \
    ((vector)_mm512_ternarylogic_epi32((__m512i)(x), (__m512i)(y), (__m512i)(z), table))
#endif

INLINE vector mix(int step, const vector state[4])
{
#ifdef TERNARY
    vector x = state[MD4_WRITTEN(step + 3)], y = state[MD4_WRITTEN(step + 2)];
    vector z = state[MD4_WRITTEN(step + 1)];
    return step < 16   ? TERNARY(z, x, y, 0xb8)
           : step < 32 ? TERNARY(z, x, y, 0xe8)
                       : TERNARY(z, x, y, 0x96);
#else
    return MD4_MIX_STATE(step, state);
#endif
}

/* A bit for each lane. */
INLINE uint32_t lanes_equal(vector x, vector y)
{
#if AUDIT_SIMD_BYTES == 64
    return _mm512_cmpeq_epi32_mask((__m512i)x, (__m512i)y);
#elif AUDIT_SIMD_BYTES == 32
    return _mm256_movemask_ps((__m256)(x == y));
#else
    vector bits = (x == y) & (vector){1, 2, 4, 8};
    bits |= __builtin_shufflevector(bits, bits, 2, 3, 0, 1);
    return bits[0] | bits[1];
#endif
}

INLINE uint32_t lanes_passing(const struct nt_filter *filter, vector keys)
{
#if AUDIT_SIMD_BYTES == 16
    uint32_t passing = 0;
    for (int lane = 0; lane < WIDTH; lane++)
        passing |= (uint32_t)nt_filter_passes(filter, 0, keys[lane]) << lane;
    return passing;
#else
    vector at = keys >> filter->shift, words, one = (vector){0} + 1;
    for (int lane = 0; lane < WIDTH; lane++)
        words[lane] = nt_filter_of(filter, 0)[at[lane]];
    return lanes_equal(words >> (keys & 31) & words >> (keys >> 5 & 31) & one, one);
#endif
}

/* One place of consecutive outers. Its unit changes every `period` of them. */
static void add_place(batch *word, uint32_t shift, const uint16_t *units, uint64_t count,
                      uint32_t stride, uint64_t outer, uint64_t period)
{
    uint64_t digit = outer / period % count, run = period - outer % period;
    if (period == 1 && count - digit >= LANES) {
        units += digit * stride;
        for (size_t lane = 0; lane < LANES; lane++)
            word->lanes[lane] |= (uint32_t)units[lane * stride] << shift;
        return;
    }
    for (uint32_t lane = 0; lane < LANES; run = period) {
        uint32_t value = (uint32_t)units[digit * stride] << shift;
        uint32_t end = run < LANES - lane ? lane + run : LANES;
        while (lane < end)
            word->lanes[lane++] |= value;
        digit = digit + 1 < count ? digit + 1 : 0;
    }
}

static void decode_outers(struct pass *pass)
{
    const struct audit_block *block = pass->sweep->search->block;
    const struct nt_plan *plan = pass->sweep->plan;
    memset(pass->outer_words, 0, pass->text_words * sizeof(batch));
    uint64_t period = 1;
    for (uint32_t at = 0; at < block->length; at++) {
        const struct audit_place *place = &block->places[at];
        if (!place->units || (plan->inner_places | plan->row_places) >> at & 1)
            continue;
        add_place(&pass->outer_words[at / 2], at % 2 * 16, place->units, place->count, 1,
                  pass->outer, period);
        period *= place->count;
    }
    for (uint32_t i = 0, at = block->word_at; i < block->word_length; i++, at++)
        add_place(&pass->outer_words[at / 2], at % 2 * 16, block->words + i, block->word_count,
                  block->word_length, pass->outer, period);
}

static void set_word(struct pass *pass, uint32_t word, int v, vector value)
{
    for (int round = 0; round < 3; round++)
        pass->addends[round][word].vectors[v] = value + md4_constant[round];
}

INLINE vector addend(const struct pass *pass, int step, int v)
{
    return pass->addends[step / 16][md4_word[step]].vectors[v];
}

static void run_first_steps(struct pass *pass)
{
    for (int v = 0; v < VECTORS; v++)
        for (int i = 0; i < 4; i++)
            pass->start[v][i] = (vector){0} + md4_start[i];
#pragma GCC unroll 14
    for (int step = 0; step < NT_TEXT_WORDS; step++) {
        if (step == (int)pass->sweep->plan->word)
            break;
        for (int v = 0; v < VECTORS; v++) {
            vector *state = pass->start[v];
            vector sum = state[MD4_WRITTEN(step)] + addend(pass, step, v) + mix(step, state);
            state[MD4_WRITTEN(step)] = MD4_ROTATE(sum, MD4_SHIFT(step));
        }
    }
}

/* Goes back from the one target, through the inner word's last step. */
static void undo_last_steps(struct pass *pass)
{
    vector state[VECTORS][4];
    EACH_VECTOR(v)
    for (int i = 0; i < 4; i++)
        state[v][i] = (vector){0} + pass->target[i];
#pragma GCC unroll 16
    for (int step = MD4_STEPS - 1; step >= 32; step--) {
        EACH_VECTOR(v)
        {
            vector *written = &state[v][MD4_WRITTEN(step)];
            *written = MD4_ROTATE(*written, 32 - MD4_SHIFT(step)) - addend(pass, step, v) -
                       mix(step, state[v]);
        }
        if (step == pass->last_step + 4) {
            EACH_VECTOR(v)
            pass->wanted.vectors[v] = state[v][MD4_WRITTEN(step)];
            return;
        }
    }
}

static void start_row(struct pass *pass)
{
    const uint32_t *row = pass->sweep->rows + pass->row * NT_TEXT_WORDS;
    for (uint32_t word = 0; word < pass->text_words; word++)
        for (int v = 0; v < VECTORS; v++)
            set_word(pass, word, v, pass->outer_words[word].vectors[v] + row[word]);
    run_first_steps(pass);
    if (!pass->sweep->filter)
        undo_last_steps(pass);
}

static void report(const struct pass *pass, uint32_t lane, uint32_t inner)
{
    const struct audit_search *search = pass->sweep->search;
    if (lane >= pass->lanes_used)
        return;
    uint64_t index =
        audit_nt_index(pass->sweep->plan, search->block, pass->outer + lane, pass->row, inner);
    if (index - search->first < search->count)
        search->report(search->context, index);
}

/* Takes a lane whose first key passed on to the other keys. */
static bool other_keys_pass(const struct pass *pass, uint32_t state[4], uint32_t lane,
                            uint32_t inner)
{
    for (int key = 1; key < NT_KEYS; key++) {
        int step = pass->last_step + key;
        uint32_t sum = state[MD4_WRITTEN(step)] + MD4_MIX_STATE(step, state) +
                       pass->addends[2][md4_word[step]].lanes[lane];
        if (md4_word[step] == pass->sweep->plan->word)
            sum += pass->sweep->inner[inner];
        if (!nt_filter_passes(pass->sweep->filter, key, sum))
            return false;
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): step is under 48 */
        state[MD4_WRITTEN(step)] = MD4_ROTATE(sum, MD4_SHIFT(step));
    }
    return true;
}

static __attribute__((noinline)) void sift(const struct pass *pass, const batch state[4],
                                           uint32_t inner)
{
    const batch *last = &state[MD4_WRITTEN(pass->last_step)];
    uint32_t passing[VECTORS], shift = MD4_SHIFT(pass->last_step);
    EACH_VECTOR(v)
    passing[v] = lanes_passing(pass->sweep->filter, MD4_ROTATE(last->vectors[v], 32 - shift));
    for (int v = 0; v < VECTORS; v++) {
        for (; passing[v]; passing[v] &= passing[v] - 1) {
            uint32_t lane = v * WIDTH + __builtin_ctz(passing[v]), one[4];
            for (int i = 0; i < 4; i++)
                one[i] = state[i].lanes[lane];
            if (other_keys_pass(pass, one, lane, inner))
                report(pass, lane, inner);
        }
    }
}

static __attribute__((noinline)) void report_lanes(const struct pass *pass,
                                                   const uint32_t equal[VECTORS], uint32_t inner)
{
    for (uint32_t lane = 0; lane < LANES; lane++)
        if (equal[lane / WIDTH] >> lane % WIDTH & 1)
            report(pass, lane, inner);
}

INLINE void judge(const struct pass *pass, vector state[VECTORS][4], int step, uint32_t inner,
                  bool one_target)
{
    if (one_target) {
        uint32_t equal[VECTORS], any = 0;
        EACH_VECTOR(v)
        {
            equal[v] = lanes_equal(state[v][MD4_WRITTEN(step)] + pass->sweep->inner[inner],
                                   pass->wanted.vectors[v]);
            any |= equal[v];
        }
        if (any)
            report_lanes(pass, equal, inner);
        return;
    }
    batch copy[4];
    EACH_VECTOR(v)
    for (int i = 0; i < 4; i++)
        copy[i].vectors[v] = state[v][i];
    sift(pass, copy, inner);
}

INLINE void try_inner(const struct pass *pass, uint32_t inner, bool one_target)
{
    const int word = pass->sweep->plan->word, last_step = pass->last_step;
    const int text_words = pass->text_words;
    const uint32_t *value = &pass->sweep->inner[inner];
    vector state[VECTORS][4];
    EACH_VECTOR(v)
    for (int i = 0; i < 4; i++)
        state[v][i] = pass->start[v][i];
#pragma GCC unroll 44
    for (int step = 0; step < MD4_STEPS - 4; step++) {
        if (step < NT_TEXT_WORDS && step < word)
            continue;
        if (md4_word[step] == word)
            EACH_VECTOR(v)
        state[v][MD4_WRITTEN(step)] += *value;
        if (step >= 16 || step == 14 || step < text_words)
            EACH_VECTOR(v)
        state[v][MD4_WRITTEN(step)] += addend(pass, step, v);
        EACH_VECTOR(v)
        {
            vector sum = state[v][MD4_WRITTEN(step)] + mix(step, state[v]);
            state[v][MD4_WRITTEN(step)] = MD4_ROTATE(sum, MD4_SHIFT(step));
        }
        if (step >= (one_target ? 28 : 41) && step == last_step) {
            judge(pass, state, step, inner, one_target);
            return;
        }
    }
}

static void walk_row(const struct pass *pass)
{
    uint32_t count = pass->sweep->plan->inner;
    if (pass->sweep->filter)
        for (uint32_t inner = 0; inner < count; inner++)
            try_inner(pass, inner, false);
    else
        for (uint32_t inner = 0; inner < count; inner++)
            try_inner(pass, inner, true);
}

uint64_t AUDIT_SIMD_NAME(audit_nt_sweep)(const struct nt_sweep *sweep)
{
    const struct audit_search *search = sweep->search;
    const struct nt_plan *plan = sweep->plan;
    uint32_t length = search->block->length;
    struct pass pass = {.sweep = sweep, .text_words = length / 2 + 1};
    pass.last_step = sweep->filter ? nt_first_key_step(length) : md4_last_use(plan->word) - 4;
    if (!sweep->filter)
        md4_final_state(search->targets->digests, pass.target);
    for (uint32_t word = pass.text_words; word < MD4_WORDS; word++)
        for (int v = 0; v < VECTORS; v++)
            set_word(&pass, word, v, (vector){0} + (word == 14 ? 16 * length : 0));

    uint64_t end, computed = 0;
    audit_nt_outers(plan, search->first, search->count, &pass.outer, &end);
    for (; pass.outer < end; pass.outer += pass.lanes_used) {
        pass.lanes_used = end - pass.outer < LANES ? end - pass.outer : LANES;
        decode_outers(&pass);
        for (pass.row = 0; pass.row < plan->rows; pass.row++) {
            start_row(&pass);
            walk_row(&pass);
        }
        computed += (uint64_t)LANES * plan->rows * plan->inner;
    }
    return computed;
}
