/* DES as FIPS 46-3 states it. It confirms hits, so it shares only the tables with the searchers. */
#include "formats/des/cipher.h"

#include "formats/des/tables.h"

enum { ROUNDS = 16, HALF_KEY = 28 };

const struct des_scheme audit_des_lm = {8, 1, 0x4b47532140232425}; /* "KGS!@#$%" */
const struct des_scheme audit_des_crypt = {7, 25, 0};

static const uint8_t initial[64] = DES_IP;

static uint64_t permute(uint64_t from, int from_bits, const uint8_t *table, int bits)
{
    uint64_t to = 0;
    for (int i = 0; i < bits; i++)
        to = to << 1 | (from >> (from_bits - table[i]) & 1);
    return to;
}

uint64_t audit_des_halves(uint64_t block)
{
    return permute(block, 64, initial, 64);
}

static uint64_t final_permutation(uint64_t halves)
{
    uint64_t block = 0;
    for (int i = 0; i < 64; i++)
        block |= (halves >> (63 - i) & 1) << (64 - initial[i]);
    return block;
}

uint64_t audit_des_load(const uint8_t digest[DES_DIGEST])
{
    uint64_t block = 0;
    for (int i = 0; i < DES_DIGEST; i++)
        block = block << 8 | digest[i];
    return block;
}

void audit_des_store(uint8_t digest[DES_DIGEST], uint64_t block)
{
    for (int i = 0; i < DES_DIGEST; i++)
        digest[i] = block >> (56 - 8 * i);
}

static uint64_t rotate_half(uint64_t half, int by)
{
    const uint64_t all = (1u << HALF_KEY) - 1;
    half &= all;
    return (half << by | half >> (HALF_KEY - by)) & all;
}

static void schedule(uint64_t key_bits, uint64_t round_keys[ROUNDS])
{
    static const uint8_t choice1[] = DES_PC1, choice2[] = DES_PC2, rotation[] = DES_ROTATION;
    uint64_t key = 0;
    for (int byte = 7; byte >= 0; byte--)
        key = key << 8 | (key_bits >> 7 * byte & 0x7f) << 1;
    key = permute(key, 64, choice1, DES_KEY_BITS);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t rotated = rotate_half(key >> HALF_KEY, rotation[round]) << HALF_KEY |
                           rotate_half(key, rotation[round]);
        round_keys[round] = permute(rotated, DES_KEY_BITS, choice2, 48);
    }
}

/* The standard's f. `swaps` marks the bits of the expansion's low half that change sides. */
static uint32_t mangle(uint32_t right, uint64_t round_key, uint64_t swaps)
{
    static const uint8_t boxes[8][64] = DES_S, shuffle[] = DES_P;
    uint64_t ring = (uint64_t)right << 33 | (uint64_t)right << 1 | right >> 31, expanded = 0;
    for (int box = 0; box < 8; box++)
        expanded = expanded << 6 | (ring >> (28 - 4 * box) & 63);
    uint64_t moved = (expanded ^ expanded >> 24) & swaps;
    expanded ^= moved ^ moved << 24 ^ round_key;
    uint32_t out = 0;
    for (int box = 0; box < 8; box++)
        out = out << 4 | boxes[box][DES_S_INDEX(expanded >> (42 - 6 * box))];
    return permute(out, 32, shuffle, 32);
}

static uint64_t encipher(const struct des_scheme *scheme, uint64_t key_bits, uint32_t salt)
{
    uint64_t round_keys[ROUNDS], swaps = 0, halves = audit_des_halves(scheme->plaintext);
    schedule(key_bits, round_keys);
    for (int bit = 0; bit < DES_SALT_BITS; bit++)
        swaps |= (uint64_t)(salt >> bit & 1) << (23 - bit);
    for (uint32_t done = 0; done < scheme->encryptions; done++) {
        for (int round = 0; round < ROUNDS; round++)
            halves = halves << 32 | (halves >> 32 ^ mangle(halves, round_keys[round], swaps));
        halves = halves << 32 | halves >> 32;
    }
    return final_permutation(halves);
}

int audit_des_compute(const struct des_scheme *scheme, struct audit_hash *hash,
                      const uint16_t *units, uint32_t length)
{
    uint32_t bits = scheme->unit_bits, places = DES_KEY_BITS / bits;
    if (length > places)
        return audit_fail(EINVAL, "a DES key holds %u characters, not %u", places, length);
    uint64_t key_bits = 0;
    for (uint32_t at = 0; at < places; at++)
        key_bits = key_bits << bits | (at < length ? units[at] & ((1u << bits) - 1) : 0);
    uint32_t salt = des_salt(hash->salt, hash->salt_size);
    audit_des_store(hash->digest, encipher(scheme, key_bits, salt));
    return 0;
}
