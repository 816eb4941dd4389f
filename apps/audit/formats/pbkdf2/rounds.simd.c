/* PBKDF2's rounds, with one password in each lane of a vector. */
#include "formats/pbkdf2/pbkdf2.h"

typedef uint64_t sha512_word __attribute__((vector_size(AUDIT_SIMD_BYTES)));
#include "formats/pbkdf2/sha512.h"

enum { WIDTH = AUDIT_SIMD_BYTES / 8 };

void AUDIT_SIMD_NAME(audit_pbkdf2_rounds)(struct pbkdf2_chain *chains, uint32_t rounds)
{
    sha512_word pads[2][8] = {0}, link[8] = {0}, sum = {0};
    for (int lane = 0; lane < WIDTH; lane++) {
        for (int i = 0; i < 8; i++) {
            pads[0][i][lane] = chains[lane].pads[0][i];
            pads[1][i][lane] = chains[lane].pads[1][i];
            link[i][lane] = chains[lane].link[i];
        }
    }
    for (uint32_t round = 0; round < rounds; round++) {
        LULL_NO_UNROLL
        for (int outer = 0; outer < 2; outer++)
            sha512_relink(link, pads[outer]);
        sum ^= link[0];
    }
    for (int lane = 0; lane < WIDTH; lane++) {
        for (int i = 0; i < 8; i++)
            chains[lane].link[i] = link[i][lane];
        chains[lane].sum[0] ^= sum[lane];
    }
}
