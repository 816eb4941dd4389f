/* DES as FIPS 46-3 states it, one block at a time, and the two ways of hashing with it. */
#ifndef AUDIT_FORMATS_DES_CIPHER_H
#define AUDIT_FORMATS_DES_CIPHER_H

#include "formats/format.h"

enum { DES_KEY_BITS = 56, DES_DIGEST = 8, DES_SALT_BITS = 12, DES_SALT_SIZE = 2 };

/* A password's units, padded with zeros, make the key's 56 bits that are not parity. */
struct des_scheme {
    uint32_t unit_bits;
    uint32_t encryptions;
    uint64_t plaintext;
};

extern const struct des_scheme audit_des_lm, audit_des_crypt;

/* The initial permutation: the halves that a block stands for, the left one in the high bits. */
uint64_t audit_des_halves(uint64_t block);

/* A digest is the last block, its high byte first. */
uint64_t audit_des_load(const uint8_t digest[DES_DIGEST]);
void audit_des_store(uint8_t digest[DES_DIGEST], uint64_t block);

/* Bit i exchanges places i and i + 24 of the expansion. LM's empty salt gives 0. */
static inline uint32_t des_salt(const uint8_t *salt, uint32_t size)
{
    return size ? salt[0] | (uint32_t)salt[1] << 6 : 0;
}

/* A format's `compute`. */
int audit_des_compute(const struct des_scheme *scheme, struct audit_hash *hash,
                      const uint16_t *units, uint32_t length);

#endif
