/* libargon2's digest for one of the auditor's hashes. */
#ifndef LULL_TESTS_AUDIT_ARGON2_ORACLE_H
#define LULL_TESTS_AUDIT_ARGON2_ORACLE_H

#include "formats/argon2/argon2.h"

#include <argon2.h>

static inline int argon2_oracle(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    struct argon2_salt salt = argon2_unpack(hash->salt, hash->salt_size);
    struct audit_password password;
    audit_password_from_units(&password, units, length);
    return argon2_hash(salt.costs.passes, salt.costs.memory_kib, salt.costs.lanes, password.bytes,
                       length, salt.bytes, salt.size, hash->digest, hash->digest_size, NULL, 0,
                       salt.costs.type, salt.costs.version);
}

#endif
