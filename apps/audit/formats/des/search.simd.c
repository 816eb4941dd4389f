/* LM and descrypt on one vector's worth of candidates at a time. */
#include "formats/des/cpu.h"
#include "formats/des/tables.h"

#include <string.h>

typedef uint32_t des_plane __attribute__((vector_size(AUDIT_SIMD_BYTES)));
typedef uint64_t wide_plane __attribute__((vector_size(AUDIT_SIMD_BYTES)));

#define DES_UNROLL _Pragma("GCC unroll 64")

#if AUDIT_SIMD_BYTES == 64
#include <immintrin.h>
#define DES_GATE(table, a, b, c) \
    (des_plane) _mm512_ternarylogic_epi32((__m512i)(a), (__m512i)(b), (__m512i)(c), table)
#endif

/* For each place of the expansion, its plane's offset in bytes; NULL for LM. */
typedef const uint32_t *des_salting;

DES_FUNCTION des_plane des_expand(const des_plane *right, int at, des_salting salt)
{
    if (salt && at % 24 < DES_SALT_BITS)
        return *(const des_plane *)((const char *)right + salt[at]);
    return right[DES_EXPANDED(at)];
}

#include "formats/des/circuits.h"
#include "formats/des/rounds.h"

enum { LANES = 8 * AUDIT_SIMD_BYTES, WORDS = LANES / 32, HALF_KEY = 28 };

struct lanes {
    des_plane halves[2][32];
    des_plane start[2][32];
    /* Each half of the key stands twice, so that rotating it is moving a pointer. */
    des_plane key[2][2 * HALF_KEY];
    des_plane *key_of[DES_KEY_BITS];
    uint64_t digit[DES_PLACES], into[DES_PLACES]; /* lane 0's, and how long it has had it */
    bool is_steady[DES_PLACES];                   /* the planes hold that digit in every lane */
    uint32_t salt[48];
};

DES_FUNCTION des_plane spread(uint64_t value, int bit)
{
    return (des_plane){0} - (uint32_t)(value >> bit & 1);
}

DES_FUNCTION bool any(des_plane plane)
{
    uint64_t bits = 0;
    for (int i = 0; i < WORDS / 2; i++)
        bits |= ((wide_plane)plane)[i];
    return bits;
}

static void start_lanes(struct lanes *lanes, const struct des_job *job,
                        const struct audit_search *search)
{
    uint64_t plaintext = audit_des_halves(job->scheme->plaintext);
    for (int i = 0; i < 64; i++)
        lanes->start[i / 32][i % 32] = spread(plaintext, 63 - i);
    for (int at = 0; at < DES_KEY_BITS; at++)
        lanes->key_of[des_key_bit(at)] = &lanes->key[at / HALF_KEY][at % HALF_KEY];
    uint32_t salt = des_salt(search->targets->salt, search->targets->salt_size);
    for (int at = 0; at < 48; at++)
        lanes->salt[at] =
            DES_EXPANDED(salt >> at % 24 & 1 ? (at + 24) % 48 : at) * sizeof(des_plane);
    for (int at = 0; at < DES_PLACES; at++) {
        const struct des_place *place = &job->places[at];
        lanes->digit[at] = search->first / place->stride % place->count;
        lanes->into[at] = search->first % place->stride;
        if (job->strips[at])
            lanes->into[at] += lanes->digit[at] * place->stride;
        lanes->is_steady[at] = false;
    }
}

DES_FUNCTION void set_key_plane(des_plane *key, des_plane plane)
{
    key[0] = key[HALF_KEY] = plane;
}

/* `keys` are the place's planes, its highest bit first. `into` counts through the whole period. */
DES_FUNCTION void load_from_strip(const struct des_place *place, const uint32_t *strip,
                                  uint64_t *into, des_plane *const *keys, int bits)
{
    size_t words = des_strip_words(place, LANES);
    uint32_t shift = *into % 32;
    strip += *into / 32;
    for (int bit = bits - 1; bit >= 0; bit--, keys++) {
        des_plane low, high;
        memcpy(&low, strip + bit * words, sizeof low);
        memcpy(&high, strip + bit * words + 1, sizeof high);
        set_key_plane(*keys, low >> shift | high << 1 << (31 - shift));
    }
    *into = (*into + LANES) % (place->stride * place->count);
}

static des_plane first_lanes(uint64_t count)
{
    des_plane plane;
    for (uint64_t i = 0; i < WORDS; i++)
        plane[i] = i < count / 32 ? UINT32_MAX : i == count / 32 ? (1u << count % 32) - 1 : 0;
    return plane;
}

static void load_two_units(const struct des_place *place, uint64_t digit, uint64_t lanes_left,
                           des_plane *const *keys, int bits)
{
    uint16_t unit = des_place_unit(place, digit);
    uint16_t next = des_place_unit(place, (digit + 1) % place->count);
    des_plane early = first_lanes(lanes_left);
    for (int bit = bits - 1; bit >= 0; bit--, keys++)
        set_key_plane(*keys, (spread(unit, bit) & early) | (spread(next, bit) & ~early));
}

/* Sets the key's planes, and moves on to the next candidates. */
static void load_keys(struct lanes *lanes, const struct des_job *job)
{
    int bits = (int)job->scheme->unit_bits;
    for (int at = 0; at * bits < DES_KEY_BITS; at++) {
        const struct des_place *place = &job->places[at];
        des_plane *const *keys = lanes->key_of + at * bits;
        if (job->strips[at]) {
            load_from_strip(place, job->strips[at], &lanes->into[at], keys, bits);
            continue;
        }
        uint64_t left = place->count > 1 ? place->stride - lanes->into[at] : UINT64_MAX;
        if (!lanes->is_steady[at] || left < LANES)
            load_two_units(place, lanes->digit[at], left, keys, bits);
        lanes->is_steady[at] = left > LANES;
        lanes->into[at] = left > LANES ? lanes->into[at] + LANES : LANES - left;
        if (left <= LANES)
            lanes->digit[at] = (lanes->digit[at] + 1) % place->count;
    }
}

/* Rounds are functions of their own, to stay in the processor's cache of decoded instructions. */
#define ROUND_FUNCTION(name, salt, from, to)                                         \
    static __attribute__((noinline)) void name(des_plane *restrict left,             \
                                               const des_plane *restrict right,      \
                                               const struct lanes *lanes, int round) \
    {                                                                                \
        static const uint8_t rotation[16] = DES_ROTATION;                            \
        const des_plane *key = lanes->key[0] + rotation[round];                      \
        des_boxes(left, right, key, key + 2 * HALF_KEY, salt, from, to);             \
    }

ROUND_FUNCTION(salted_round, lanes->salt, 0, 8)
ROUND_FUNCTION(begin_round, NULL, 0, DES_SIEVE_BOXES)
ROUND_FUNCTION(end_round, NULL, DES_SIEVE_BOXES, 8)

static bool passes_sieve(const des_plane *half, const struct des_filter *filter)
{
    return !filter->sieve_count || any(des_sieve(half, filter->sieve, filter->sieve_count));
}

/* Both leave round 15's half in halves[0], and return false if no lane can match. */
static bool hash_lm(struct lanes *lanes, const struct des_filter *filter)
{
    for (int round = 0; round < 16; round++) {
        des_plane *left = lanes->halves[round % 2], *right = lanes->halves[1 - round % 2];
        begin_round(left, right, lanes, round);
        if (round == 14 && !passes_sieve(left, filter))
            return false;
        end_round(left, right, lanes, round);
    }
    return true;
}

/* An odd number of encryptions exchanges the halves an even number of times between them. */
static bool hash_descrypt(struct lanes *lanes, const struct des_filter *filter, uint32_t times)
{
    for (uint32_t done = 0; done < times; done++)
        for (int round = 0; round < 16; round++) {
            uint32_t side = (done + round) % 2;
            salted_round(lanes->halves[side], lanes->halves[1 - side], lanes, round);
        }
    return passes_sieve(lanes->halves[0], filter);
}

static uint64_t high_half(const struct lanes *lanes, int word, int bit)
{
    uint64_t half = 0;
    for (int i = 0; i < 32; i++)
        half = half << 1 | (lanes->halves[1][i][word] >> bit & 1);
    return half << 32;
}

/* `done` is how many candidates of the range came before these. */
static void report_matches(const struct lanes *lanes, const struct des_filter *filter,
                           const struct audit_search *search, uint64_t done)
{
    des_plane values[32];
    des_transpose(lanes->halves[0], values);
    const uint32_t *words = des_filter_words(filter), mask = filter->word_mask;
    for (int bit = 0; bit < 32; bit++) {
        des_plane found;
        DES_UNROLL
        for (int word = 0; word < WORDS; word++)
            found[word] = words[values[bit][word] & mask];
        found = DES_FILTER_PASSES(found, values[bit]);
        for (int word = 0; word < WORDS && any(found); word++) {
            uint64_t index = done + 32 * word + bit;
            if (!found[word] || index >= search->count)
                continue;
            uint64_t result = high_half(lanes, word, bit) | values[bit][word];
            if (*des_filter_slot(filter, result) == result)
                search->report(search->context, search->first + index);
        }
    }
}

void AUDIT_SIMD_NAME(audit_des_search)(const struct des_job *job, const struct audit_search *search)
{
    struct lanes lanes;
    start_lanes(&lanes, job, search);
    for (uint64_t done = 0; done < search->count; done += LANES) {
        load_keys(&lanes, job);
        memcpy(lanes.halves, lanes.start, sizeof lanes.halves);
        if (job->scheme == &audit_des_lm
                ? hash_lm(&lanes, job->filter)
                : hash_descrypt(&lanes, job->filter, job->scheme->encryptions))
            report_matches(&lanes, job->filter, search, done);
    }
}
