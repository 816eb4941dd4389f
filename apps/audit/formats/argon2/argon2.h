/* What the parts of the Argon2 format share. */
#ifndef AUDIT_FORMATS_ARGON2_ARGON2_H
#define AUDIT_FORMATS_ARGON2_ARGON2_H

#include "formats/argon2/indexing.h"
#include "formats/kdf/job.h"
#include "formats/kdf/password.h"
#include "support/simd.h"

#include <string.h>

enum { ARGON2_MAX_SALT = 256 };

/* An audit_hash's salt is the start of this, up to the last of `bytes` in use. */
struct argon2_salt {
    struct argon2_costs costs;
    uint16_t states_version; /* John matches pot lines as text, so "v=16" stays as it came */
    uint16_t size;
    uint8_t bytes[ARGON2_MAX_SALT];
};

static inline struct argon2_salt argon2_unpack(const uint8_t *packed, uint32_t size)
{
    struct argon2_salt salt = {0};
    memcpy(&salt, packed, size);
    return salt;
}

static inline uint64_t argon2_memory_bytes(struct argon2_costs costs)
{
    return (uint64_t)argon2_block_count(costs) * ARGON2_BLOCK_BYTES;
}

/* The input of the first hash, H0. */
void audit_argon2_message(const struct argon2_salt *salt, const struct audit_password *password,
                          struct kdf_message *message);

/* A thread works on two hashes by turns, so that one computes while the other's reference loads. */
enum { ARGON2_MAX_TOGETHER = 2 };

/* Derives `count` tags, in that many times argon2_memory_bytes() of memory aligned to 64.
 * Fails only if it is stopped. */
int audit_argon2_derive(const struct argon2_salt *salt, const struct audit_password *passwords,
                        uint32_t count, uint64_t *memory, uint8_t tags[][AUDIT_MAX_DIGEST],
                        const atomic_bool *stop);

/* Makes one pass. The first takes the first two blocks of each lane, and the last gives each lane's
 * last; all other blocks have their words in a private order. */
typedef void argon2_fill_fn(struct argon2_costs costs, uint32_t pass, uint64_t *memory,
                            uint32_t count);
AUDIT_SIMD_DECLARE(argon2_fill_fn, audit_argon2_fill);

extern const struct audit_searcher audit_argon2_cpu, audit_argon2_device;

#endif
