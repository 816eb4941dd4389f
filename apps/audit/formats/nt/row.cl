/* MD4 for the candidates of one row of a tile (plan.h): the work that they share, and the steps
 * that are left for each. The defines, for short.cl too:
 *
 *   INNER   the inner word
 *   WORDS   the words from here to 13 are zero
 *   HEAD    the inner table holds all of word 0, and what the first two steps make of it
 *   LAST    for several targets: the last step that the filters have not undone
 *   COARSE  with LAST: the coarse filter is asked first
 *   AT_ONCE how many candidates an item has in flight */

#define LAST_USE (32 + MD4_REVERSED(INNER))
#ifdef LAST
#define LAST_STEP (LAST - KEYS)
#else
#define LAST_STEP (LAST_USE - 7)
#endif

/* As in device.c. */
struct nt_launch {
    uint64_t first, count; /* the candidates to report */
    uint64_t first_outer, outers;
    uint32_t inner_places, row_places, inner, rows;
    uint32_t slice, filter_shift;
    uint32_t target[4]; /* the state after the last step, if there is one target */
    uint32_t one;
};

struct __attribute__((aligned(16))) inner_value {
    uint32_t word;
    uint32_t second_round; /* HEAD: word plus that round's constant */
    uint32_t first_result; /* HEAD: of step 0 */
    uint32_t second_sum;   /* HEAD: of step 1, less word 1 */
};

/* What the candidates of a row share. */
struct row {
    uint32_t addends[48]; /* a step's word and constant, less the inner places */
    uint32_t start[4];    /* the state before step INNER */
    uint32_t undone[4];   /* one target: the state before step LAST_USE, plus the inner places */
    uint32_t sums[3];     /* one target: of the three steps before it, less their addends */
};

/* NVIDIA's integer pipe has enough to do with logic and rotations, and the multiplier stands idle.
 * Its compiler moves an addition of two terms there, but fuses two in a row into one instruction
 * that must stay. A factor of one that it cannot see keeps them apart. */
LULL_FUNCTION uint32_t add(uint32_t x, uint32_t y)
{
#if LULL_NVIDIA_ARCH
    asm("add.u32 %0, %0, %1;" : "+r"(x) : "r"(y));
    return x;
#else
    return x + y;
#endif
}

LULL_FUNCTION uint32_t add_apart(const struct nt_launch *launch, uint32_t x, uint32_t y)
{
#if LULL_NVIDIA_ARCH
    asm("mad.lo.u32 %0, %0, %1, %2;" : "+r"(x) : "r"(launch->one), "r"(y));
    return x;
#else
    return x + y;
#endif
}

LULL_FUNCTION void start_row(const struct nt_launch *launch, const uint32_t *words, struct row *row)
{
#pragma unroll
    for (int step = 0; step < 48; step++)
        row->addends[step] = words[md4_word(step)] + md4_constant(step);
    row->start[0] = MD4_A, row->start[1] = MD4_D, row->start[2] = MD4_C, row->start[3] = MD4_B;
#pragma unroll
    for (int step = 0; step < INNER; step++)
        md4_step(step, row->start, words);
#ifndef LAST
    uint32_t *state = row->undone;
#pragma unroll
    for (int i = 0; i < 4; i++)
        state[i] = launch->target[i];
#pragma unroll
    for (int step = 47; step >= LAST_USE; step--)
        state[step % 4] = md4_sum_of(step, state) - md4_mix(step, state) - row->addends[step];
#pragma unroll
    for (int step = LAST_USE - 1; step > LAST_USE - 4; step--)
        row->sums[step % 3] = md4_sum_of(step, state) - row->addends[step];
#endif
}

/* A step's sum, before the rotation. */
LULL_FUNCTION uint32_t step_sum(const struct nt_launch *launch, const struct row *row,
                                struct inner_value value, int step, const uint32_t *state)
{
    uint32_t old = state[step % 4], mixed = md4_mix(step, state), addend = row->addends[step];
#ifdef HEAD
    if (step == 1)
        return add(value.second_sum, addend);
    if (step == 16)
        return add_apart(launch, mixed, add(old, value.second_round));
#endif
    /* A plain + joins terms that are the same for the whole row. */
    if (step == INNER)
        return add(value.word, old + mixed + addend);
    if (step < INNER + 4)
        return add(mixed, old + addend);
    if (step >= WORDS && step != 14 && step < 16)
        return add(mixed, old);
    if (md4_word(step) == INNER)
        return add(mixed, add_apart(launch, old, add(value.word, addend)));
#ifdef COARSE
    /* Here the compiler would keep the second addition on the integer pipe. */
    if (md4_word(step) < WORDS || md4_word(step) == 14)
        return add_apart(launch, add_apart(launch, mixed, old), addend);
#endif
    return add(add_apart(launch, mixed, old), addend);
}

LULL_FUNCTION void run_forward(const struct nt_launch *launch, const struct row *row,
                               struct inner_value value, uint32_t *state)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        state[i] = row->start[i];
#pragma unroll
    for (int step = INNER; step <= LAST_STEP; step++) {
        uint32_t sum = step_sum(launch, row, value, step, state);
        state[step % 4] = lull_rotate_left(sum, md4_shift(step));
#ifdef HEAD
        if (step == 0)
            state[0] = value.first_result;
#endif
    }
}
