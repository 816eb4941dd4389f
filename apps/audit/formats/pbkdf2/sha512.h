/* The SHA-512 compression function (FIPS 180-4, 6.4.2), for host and device. The includer defines
 * `sha512_word`: uint64_t, or a vector of them to hash several messages at once. */
#ifndef AUDIT_FORMATS_PBKDF2_SHA512_H
#define AUDIT_FORMATS_PBKDF2_SHA512_H

#ifndef AUDIT_FORMATS_PBKDF2_SHA512_CONSTANTS_H
#include "formats/pbkdf2/sha512_constants.h"
#endif

/* The bits in HMAC's key block and one digest. */
enum { SHA512_LINK_BITS = (128 + 64) * 8 };

#ifndef SHA512_OWN_ROTATE
LULL_FUNCTION sha512_word sha512_rotate(sha512_word x, int bits)
{
    return x >> bits | x << (64 - bits);
}
#endif

LULL_FUNCTION sha512_word sha512_big_sigma(sha512_word x, int first, int second, int third)
{
    return sha512_rotate(x, first) ^ sha512_rotate(x, second) ^ sha512_rotate(x, third);
}

LULL_FUNCTION sha512_word sha512_small_sigma(sha512_word x, int first, int second, int shift)
{
    return sha512_rotate(x, first) ^ sha512_rotate(x, second) ^ x >> shift;
}

/* Rounds `first` to `first` + 15. The working variables move through `v`, so none is copied. */
LULL_FUNCTION void sha512_rounds(sha512_word *v, sha512_word *w, int first, bool expand)
{
    LULL_UNROLL
    for (int i = 0; i < 16; i++) {
        if (expand)
            w[i] += sha512_small_sigma(w[(i + 1) % 16], 1, 8, 7) + w[(i + 9) % 16] +
                    sha512_small_sigma(w[(i + 14) % 16], 19, 61, 6);
        sha512_word a = v[(16 - i) % 8], b = v[(17 - i) % 8], c = v[(18 - i) % 8];
        sha512_word e = v[(20 - i) % 8], f = v[(21 - i) % 8], g = v[(22 - i) % 8];
        sha512_word t = v[(23 - i) % 8] + w[i] + sha512_constants[first + i] + (g ^ (e & (f ^ g))) +
                        sha512_big_sigma(e, 14, 18, 41);
        v[(19 - i) % 8] += t;
        v[(23 - i) % 8] = t + (b ^ ((a ^ b) & (b ^ c))) + sha512_big_sigma(a, 28, 34, 39);
    }
}

/* Overwrites the 16 words of `w`. `to` may be `from`. */
LULL_FUNCTION void sha512_compress(sha512_word *to, const sha512_word *from, sha512_word *w)
{
    sha512_word v[8];
    LULL_UNROLL
    for (int i = 0; i < 8; i++)
        v[i] = from[i];
    sha512_rounds(v, w, 0, false);
    LULL_NO_UNROLL /* to stay within the instruction cache */
        for (int first = 16; first < 80; first += 16) sha512_rounds(v, w, first, true);
    LULL_UNROLL
    for (int i = 0; i < 8; i++)
        to[i] = from[i] + v[i];
}

/* Half of an HMAC of a digest: replaces `link` with the hash of a key block and `link`. */
LULL_FUNCTION void sha512_relink(sha512_word *link, const sha512_word *pad)
{
    sha512_word w[16], zero = {0};
    LULL_UNROLL
    for (int i = 0; i < 8; i++) {
        w[i] = link[i];
        w[8 + i] = zero;
    }
    w[8] += (uint64_t)1 << 63;
    w[15] += (uint64_t)SHA512_LINK_BITS;
    sha512_compress(link, pad, w);
}

#endif
