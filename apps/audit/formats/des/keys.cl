/* Puts an item's 32 keys into shared memory, as planes. places.h has the idea. */

enum { PLACES = 56 / UNIT_BITS };

struct row {
    uint4 low, high; /* each is one load */
};

/* A place's planes are 32 lanes of two rows, from `shift` modulo 32 on. */
struct window {
    uint32_t early, late, shift;
};

LULL_FUNCTION uint32_t plane_of(struct row row, int bit)
{
    uint4 four = bit < 4 ? row.low : row.high;
    return bit % 4 == 0 ? four.x : bit % 4 == 1 ? four.y : bit % 4 == 2 ? four.z : four.w;
}

LULL_FUNCTION uint32_t join(uint32_t early, uint32_t late, uint32_t shift)
{
#if LULL_NVIDIA_ARCH >= 35
    uint32_t plane;
    asm("shf.r.wrap.b32 %0, %1, %2, %3;" : "=r"(plane) : "r"(early), "r"(late), "r"(shift));
    return plane;
#else
    return early >> (shift & 31) | late << 1 << (~shift & 31);
#endif
}

LULL_FUNCTION struct window window_at(uint32_t row, uint32_t lane)
{
    struct window window = {row + lane / 32, row + lane / 32 + 1, lane};
    return window;
}

/* For the candidates from `offset` past the launch's first. */
LULL_FUNCTION void find_windows(const struct des_launch *launch, LULL_GLOBAL const struct row *rows,
                                uint32_t offset, struct window *windows)
{
    /* `left` counts the lanes until the next digit changes. Past 32 it is too low, harmlessly. */
    uint32_t rest = offset, left = 1;
    DES_UNROLL
    for (int at = 0; at < PLACES; at++) {
        const struct des_launch_place place = launch->places[at];
        uint32_t number = rest + place.first_digit;
        rest = lull_multiply_high(2 * number, place.by_count.factor) >> place.by_count.shift;
        uint32_t digit = number - rest * place.count, lane = 32 * digit + 32 - min(left, 32u);
        left += (place.count - 1 - digit) * place.stride;
        windows[at] = window_at(place.row, place.period ? place.period - left : lane);
    }
    if (!launch->word_length)
        return;
    LULL_GLOBAL const uint8_t *word =
        (LULL_GLOBAL const uint8_t *)rows + launch->words + rest * launch->word_length;
    DES_UNROLL
    for (int at = 0; at < PLACES; at++) {
        uint32_t unit = at - launch->word_at;
        if (unit >= launch->word_length)
            continue;
        if (launch->places[at].period) {
            windows[at] = window_at(launch->places[at].row, launch->word_offset + offset);
        } else {
            struct window window = {word[unit], word[unit + launch->word_length],
                                    32 - min(left, 32u)};
            windows[at] = window;
        }
    }
}

/* Plane i of the key's two halves, before any rotation, goes to key[i * GROUP]. */
LULL_FUNCTION void load_keys(const struct des_launch *launch, LULL_GLOBAL const struct row *rows,
                             uint32_t offset, LULL_LOCAL uint32_t *key)
{
    struct window windows[PLACES];
    uint32_t planes[56];
    find_windows(launch, rows, offset, windows);
    DES_UNROLL
    for (int at = 0; at < PLACES; at++) {
        const struct row early = rows[windows[at].early], late = rows[windows[at].late];
        DES_UNROLL
        for (int bit = 0; bit < UNIT_BITS; bit++)
            planes[(at + 1) * UNIT_BITS - 1 - bit] =
                join(plane_of(early, bit), plane_of(late, bit), windows[at].shift);
    }
    DES_UNROLL
    for (int i = 0; i < 56; i++)
        key[i * GROUP] = planes[des_key_bit(i)];
#if LULL_NVIDIA_ARCH
    asm volatile("" ::: "memory"); /* or copies stay in registers, for LM's last rounds */
#endif
}
