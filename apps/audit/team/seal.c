/* Encrypts what ranks on different hosts tell each other. */
#include "team/seal.h"

#include "support/error.h"
#include "support/library.h"

#include <string.h>

enum { NONCE_WORDS = 3 };

/* As in sodium.h, which a build then does not need. */
static struct {
    int (*init)(void);
    void (*make_key)(uint8_t *key);
    int (*make_pair)(uint8_t *public_key, uint8_t *secret_key);
    int (*seal)(uint8_t *to, const uint8_t *from, unsigned long long size,
                const uint8_t *public_key);
    int (*unseal)(uint8_t *to, const uint8_t *from, unsigned long long size,
                  const uint8_t *public_key, const uint8_t *secret_key);
    int (*box)(uint8_t *to, const uint8_t *from, unsigned long long size, const uint8_t *nonce,
               const uint8_t *key);
    int (*unbox)(uint8_t *to, const uint8_t *from, unsigned long long size, const uint8_t *nonce,
                 const uint8_t *key);
} sodium;

int audit_seal_create(struct audit_seal *self)
{
    static const char *const files[] = {"libsodium.so.26", "libsodium.so.23", "libsodium.so", NULL};
    static const struct audit_function functions[] = {
        {"sodium_init", &sodium.init},
        {"crypto_secretbox_keygen", &sodium.make_key},
        {"crypto_box_keypair", &sodium.make_pair},
        {"crypto_box_seal", &sodium.seal},
        {"crypto_box_seal_open", &sodium.unseal},
        {"crypto_secretbox_easy", &sodium.box},
        {"crypto_secretbox_open_easy", &sodium.unbox},
        {NULL, NULL},
    };
    if (!audit_library_load(files, functions) || sodium.init() < 0 ||
        sodium.make_pair(self->public_key, self->secret_key))
        return audit_fail(ENOTSUP,
                          "ranks on several hosts need libsodium, to encrypt the passwords "
                          "that they find; install it on each (Debian: libsodium23)");
    sodium.make_key(self->key);
    self->encrypts = true;
    return 0;
}

int audit_seal_share_key(const struct audit_seal *self, const uint8_t *public_key,
                         uint8_t sealed[AUDIT_SEALED_KEY_BYTES])
{
    if (sodium.seal(sealed, self->key, sizeof self->key, public_key))
        return audit_fail(EPROTO, "a rank gave no public key; do all run the same lull-audit?");
    return 0;
}

int audit_seal_take_key(struct audit_seal *self, const uint8_t sealed[AUDIT_SEALED_KEY_BYTES])
{
    if (sodium.unseal(self->key, sealed, AUDIT_SEALED_KEY_BYTES, self->public_key,
                      self->secret_key))
        return audit_fail(EPROTO, "rank 0 gave no key; do all ranks run the same lull-audit?");
    return 0;
}

void audit_seal(const struct audit_seal *self, struct audit_nonce nonce, const void *plain,
                size_t size, uint8_t *sealed)
{
    const uint64_t words[NONCE_WORDS] = {nonce.kind, nonce.number};
    if (self->encrypts)
        sodium.box(sealed, plain, size, (const uint8_t *)words, self->key);
    else
        memcpy(sealed, plain, size);
}

bool audit_unseal(const struct audit_seal *self, struct audit_nonce nonce, const uint8_t *sealed,
                  size_t size, void *plain)
{
    const uint64_t words[NONCE_WORDS] = {nonce.kind, nonce.number};
    if (self->encrypts)
        return !sodium.unbox(plain, sealed, size + AUDIT_SEAL_BYTES, (const uint8_t *)words,
                             self->key);
    memcpy(plain, sealed, size);
    return true;
}
