/* OpenSSL's digest for one of the auditor's hashes. */
#ifndef LULL_TESTS_AUDIT_PBKDF2_ORACLE_H
#define LULL_TESTS_AUDIT_PBKDF2_ORACLE_H

#include "formats/pbkdf2/pbkdf2.h"

#include <openssl/evp.h>

static inline int pbkdf2_oracle(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    struct pbkdf2_salt salt = pbkdf2_unpack(hash->salt, hash->salt_size);
    struct audit_password password;
    audit_password_from_units(&password, units, length);
    int done = PKCS5_PBKDF2_HMAC((const char *)password.bytes, length, salt.bytes, salt.size,
                                 salt.rounds, EVP_sha512(), hash->digest_size, hash->digest);
    return done ? 0 : -EINVAL;
}

#endif
