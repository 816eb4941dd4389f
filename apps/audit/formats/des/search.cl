/* LM or descrypt on 32 candidates an item.
 *
 * The halves stay in registers and the key in shared memory, so that a loop of two rounds can reach
 * each round's planes. Sixteen rounds in line are a tenth slower on Hopper, and compile slowly. */

/* A plane's offset in bytes within its half of the key, for twice round the half. */
#define RING(at) (at) % 28 * GROUP * 4
#define RING4(at) RING(at), RING(at + 1), RING(at + 2), RING(at + 3)
#define RING28(at)                                                                           \
    RING4(at), RING4(at + 4), RING4(at + 8), RING4(at + 12), RING4(at + 16), RING4(at + 20), \
        RING4(at + 24)
LULL_TABLE uint32_t ring[56] = {RING28(0), RING28(28)};
LULL_TABLE uint32_t rotation[16] = DES_ROTATION;

LULL_FUNCTION void run_boxes(uint32_t *left, const uint32_t *right, LULL_LOCAL const uint32_t *key,
                             des_salting salt, int round, int from, int to)
{
    LULL_CONSTANT uint32_t *offsets = ring + rotation[round];
    uint32_t c[28], d[28];
    DES_UNROLL
    for (int i = 0; i < 28; i++) {
        LULL_LOCAL const uint32_t *plane =
            (LULL_LOCAL const uint32_t *)((LULL_LOCAL const uint8_t *)key + offsets[i]);
        c[i] = plane[0];
        d[i] = plane[28 * GROUP];
    }
    des_boxes(left, right, c, d, salt, from, to);
}

LULL_FUNCTION void run_rounds(uint32_t *left, uint32_t *right, LULL_LOCAL const uint32_t *key,
                              des_salting salt, int rounds)
{
#pragma unroll 1
    for (int round = 0; round < rounds; round += 2) {
        run_boxes(left, right, key, salt, round, 0, 8);
        run_boxes(right, left, key, salt, round + 1, 0, 8);
    }
}

/* Leaves round 15's half in `left`. Returns false if no candidate can match. */
LULL_FUNCTION bool hash(uint32_t *left, uint32_t *right, LULL_LOCAL const uint32_t *key,
                        des_salting salt, LULL_GLOBAL const struct des_filter *filter)
{
#ifdef LM
    run_rounds(left, right, key, salt, 14);
    run_boxes(left, right, key, salt, 14, 0, DES_SIEVE_BOXES);
    if (filter->sieve_count && !des_sieve(left, filter->sieve, filter->sieve_count))
        return false;
    run_boxes(left, right, key, salt, 14, DES_SIEVE_BOXES, 8);
    run_boxes(right, left, key, salt, 15, 0, 8);
#else
    /* The first exchange changes nothing, since the plaintext is zero. */
#pragma unroll 1
    for (int done = 0; done < ENCRYPTIONS; done++) {
        DES_UNROLL
        for (int i = 0; i < 32; i++) {
            uint32_t was_left = left[i];
            left[i] = right[i];
            right[i] = was_left;
        }
        run_rounds(left, right, key, salt, 16);
    }
#endif
    return true;
}

LULL_FUNCTION uint32_t half_in_lane(const uint32_t *planes, uint32_t lane)
{
    uint32_t value = 0;
    DES_UNROLL
    for (int i = 0; i < 32; i++)
        value = value << 1 | (planes[i] >> lane & 1);
    return value;
}

LULL_FUNCTION void report_matches(const uint32_t *high, const uint32_t *low, uint64_t first,
                                  LULL_GLOBAL const struct des_filter *filter,
                                  LULL_GLOBAL struct audit_hits *hits)
{
    uint32_t values[32], passed = 0, mask = filter->word_mask;
    des_transpose(low, values);
    DES_UNROLL
    for (int lane = 0; lane < 32; lane++) {
        uint32_t word = des_filter_words(filter)[values[lane] & mask];
        passed += DES_FILTER_PASSES(word, values[lane]) << lane;
    }
    for (; passed; passed &= passed - 1) {
        uint32_t lane = count_bits(~passed & (passed - 1));
        uint64_t result = (uint64_t)half_in_lane(high, lane) << 32 | half_in_lane(low, lane);
        if (*des_filter_slot(filter, result) == result)
            audit_hit(hits, first + lane);
    }
}

LULL_KERNEL void LULL_BOUNDS(GROUP, 4)
    des_search(const struct des_launch launch, LULL_GLOBAL const struct row *LULL_RESTRICT rows,
               LULL_GLOBAL const struct des_filter *LULL_RESTRICT filter,
               LULL_GLOBAL struct audit_hits *LULL_RESTRICT hits)
{
    LULL_SHARED uint32_t keys[56 * GROUP];
    uint32_t item = (uint32_t)lull_item(0), left[32], right[32];
    if (item >= launch.items)
        return;
    LULL_LOCAL uint32_t *key = keys + lull_item_in_group(0);
    load_keys(&launch, rows, 32 * item, key);
    DES_UNROLL
    for (int i = 0; i < 32; i++) {
        left[i] = -(uint32_t)((uint64_t)START >> (63 - i) & 1);
        right[i] = -(uint32_t)((uint64_t)START >> (31 - i) & 1);
    }
    if (hash(left, right, key, &launch, filter))
        report_matches(right, left, launch.first + 32 * item, filter, hits);
}
