/* What the parts of the PBKDF2-HMAC-SHA512 format share. */
#ifndef AUDIT_FORMATS_PBKDF2_PBKDF2_H
#define AUDIT_FORMATS_PBKDF2_PBKDF2_H

#include "formats/kdf/job.h"
#include "formats/kdf/password.h"
#include "support/simd.h"

#include <string.h>

enum { PBKDF2_MAX_SALT = 256 };

/* An audit_hash's salt is the start of this, up to the last of `bytes` in use. */
struct pbkdf2_salt {
    uint32_t rounds;
    uint16_t key_size, size;
    uint8_t bytes[PBKDF2_MAX_SALT];
};

static inline struct pbkdf2_salt pbkdf2_unpack(const uint8_t *packed, uint32_t size)
{
    struct pbkdf2_salt salt = {0};
    memcpy(&salt, packed, size);
    return salt;
}

/* What the first inner hash takes after the key: the salt, a counter and SHA-512's padding. */
void audit_pbkdf2_message(const struct pbkdf2_salt *salt, uint32_t counter,
                          struct kdf_message *message);

/* The making of 64 bytes of a key, between two rounds. */
struct pbkdf2_chain {
    uint64_t pads[2][8]; /* SHA-512's state after HMAC's inner and outer key block */
    uint64_t link[8];    /* the last round's output */
    uint64_t sum[8];     /* the XOR of all so far */
};

/* Does the first round. */
void audit_pbkdf2_begin(const struct kdf_message *message, const struct audit_password *password,
                        struct pbkdf2_chain *chain);

/* The whole key, without vectors. */
void audit_pbkdf2_derive(const struct pbkdf2_salt *salt, const struct audit_password *password,
                         uint8_t *key);

/* Does further rounds on a vector's width of chains, and updates only the first word of each sum.
 */
typedef void pbkdf2_rounds_fn(struct pbkdf2_chain *chains, uint32_t rounds);
AUDIT_SIMD_DECLARE(pbkdf2_rounds_fn, audit_pbkdf2_rounds);

extern const struct audit_searcher audit_pbkdf2_cpu, audit_pbkdf2_device;

#endif
