/* The BLAKE2b compression function (RFC 7693), unkeyed. For host and device. */
#ifndef AUDIT_FORMATS_ARGON2_BLAKE2B_H
#define AUDIT_FORMATS_ARGON2_BLAKE2B_H

#ifndef AUDIT_FORMATS_KDF_SHA512_START_H
#include "formats/kdf/sha512_start.h"
#endif

LULL_FUNCTION uint64_t blake2b_rotate(uint64_t word, int bits)
{
    return word >> bits | word << (64 - bits);
}

LULL_FUNCTION void blake2b_mix(uint64_t *v, int a, int b, int c, int d, uint64_t x, uint64_t y)
{
    v[a] += v[b] + x;
    v[d] = blake2b_rotate(v[d] ^ v[a], 32);
    v[c] += v[d];
    v[b] = blake2b_rotate(v[b] ^ v[c], 24);
    v[a] += v[b] + y;
    v[d] = blake2b_rotate(v[d] ^ v[a], 16);
    v[c] += v[d];
    v[b] = blake2b_rotate(v[b] ^ v[c], 63);
}

/* The hex digits of `order`, from the left, are a row of the RFC's table SIGMA. */
LULL_FUNCTION void blake2b_round(uint64_t *v, const uint64_t *message, uint64_t order)
{
    LULL_UNROLL
    for (int step = 0; step < 8; step++) {
        int a = step % 4, slant = step / 4;
        blake2b_mix(v, a, 4 + (a + slant) % 4, 8 + (a + 2 * slant) % 4, 12 + (a + 3 * slant) % 4,
                    message[order >> (60 - 8 * step) & 15], message[order >> (56 - 8 * step) & 15]);
    }
}

LULL_FUNCTION void blake2b_start(uint64_t *state, uint32_t digest_size)
{
    LULL_UNROLL
    for (int i = 0; i < 8; i++)
        state[i] = sha512_start[i];
    state[0] ^= 0x01010000 | digest_size;
}

/* `bytes` counts the whole message so far, without the zeros that pad the last 16 words. */
LULL_FUNCTION void blake2b_compress(uint64_t *state, const uint64_t *message, uint32_t bytes,
                                    bool last)
{
    uint64_t v[16];
    LULL_UNROLL
    for (int i = 0; i < 8; i++) {
        v[i] = state[i];
        v[8 + i] = sha512_start[i];
    }
    v[12] ^= bytes;
    v[14] = last ? ~v[14] : v[14];
    blake2b_round(v, message, 0x0123456789abcdef);
    blake2b_round(v, message, 0xea489fd61c02b753);
    blake2b_round(v, message, 0xb8c052fdae367194);
    blake2b_round(v, message, 0x7931dcbe265a40f8);
    blake2b_round(v, message, 0x905724afe1bc683d);
    blake2b_round(v, message, 0x2c6a0b834d75fe19);
    blake2b_round(v, message, 0xc51fed4a0763928b);
    blake2b_round(v, message, 0xdb7ec13950f4862a);
    blake2b_round(v, message, 0x6fe9b308c2d714a5);
    blake2b_round(v, message, 0xa2847615fb9e3cd0);
    blake2b_round(v, message, 0x0123456789abcdef);
    blake2b_round(v, message, 0xea489fd61c02b753);
    LULL_UNROLL
    for (int i = 0; i < 8; i++)
        state[i] ^= v[i] ^ v[8 + i];
}

#endif
