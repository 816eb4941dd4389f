/* Encrypts what ranks on different hosts tell each other, with libsodium. The leader makes a key
 * for the one search, and seals it to a public key that each rank has made for that search too. */
#ifndef AUDIT_TEAM_SEAL_H
#define AUDIT_TEAM_SEAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* libsodium's sizes for crypto_box and crypto_secretbox. */
enum { AUDIT_KEY_BYTES = 32, AUDIT_SEAL_BYTES = 16 };
enum { AUDIT_SEALED_KEY_BYTES = 2 * AUDIT_KEY_BYTES + AUDIT_SEAL_BYTES };

/* All zeros is a seal that only copies, for processes that share memory. */
struct audit_seal {
    bool encrypts;
    uint8_t key[AUDIT_KEY_BYTES], public_key[AUDIT_KEY_BYTES], secret_key[AUDIT_KEY_BYTES];
};

/* Makes fresh keys. Fails if the host has no libsodium. */
int audit_seal_create(struct audit_seal *seal);
int audit_seal_share_key(const struct audit_seal *seal, const uint8_t *public_key,
                         uint8_t sealed[AUDIT_SEALED_KEY_BYTES]);
int audit_seal_take_key(struct audit_seal *seal, const uint8_t sealed[AUDIT_SEALED_KEY_BYTES]);

/* No two messages of a search may have the same. */
struct audit_nonce {
    enum { AUDIT_SEALS_TERMS, AUDIT_SEALS_LETTER, AUDIT_SEALS_DROP } kind;
    uint64_t number;
};

/* `sealed` has AUDIT_SEAL_BYTES more than `size`. Unsealing fails for any other nonce or key. */
void audit_seal(const struct audit_seal *seal, struct audit_nonce nonce, const void *plain,
                size_t size, uint8_t *sealed);
bool audit_unseal(const struct audit_seal *seal, struct audit_nonce nonce, const uint8_t *sealed,
                  size_t size, void *plain);

#endif
