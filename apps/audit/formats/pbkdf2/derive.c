/* PBKDF2 with HMAC-SHA512 (RFC 8018, 5.2), one password at a time. */
#include "formats/kdf/sha512_start.h"
#include "formats/pbkdf2/pbkdf2.h"

#include <endian.h>

typedef uint64_t sha512_word;
#include "formats/pbkdf2/sha512.h"

enum { BLOCK_BYTES = 128, DIGEST_BYTES = 64, LENGTH_BYTES = 16 };

_Static_assert((int)AUDIT_MAX_LENGTH <= BLOCK_BYTES, "HMAC would hash a longer password first");

static void absorb(uint64_t to[8], const uint64_t from[8], const uint64_t block[16])
{
    uint64_t words[16];
    memcpy(words, block, sizeof words);
    sha512_compress(to, from, words);
}

static void relink(uint64_t link[8], const uint64_t pad[8])
{
    sha512_relink(link, pad);
}

static void swap_bytes(uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        words[i] = be64toh(words[i]);
}

void audit_pbkdf2_message(const struct pbkdf2_salt *salt, uint32_t counter,
                          struct kdf_message *message)
{
    uint32_t size = salt->size + sizeof counter;
    *message =
        (struct kdf_message){.size = ((size + LENGTH_BYTES) / BLOCK_BYTES + 1) * BLOCK_BYTES};
    counter = htobe32(counter);
    uint8_t *at = mempcpy(message->words, salt->bytes, salt->size);
    at = mempcpy(at, &counter, sizeof counter);
    *at = 0x80;
    swap_bytes(message->words, message->size / 8);
    message->words[message->size / 8 - 1] = (BLOCK_BYTES + size) * 8;
}

void audit_pbkdf2_begin(const struct kdf_message *message, const struct audit_password *password,
                        struct pbkdf2_chain *chain)
{
    for (int outer = 0; outer < 2; outer++) {
        uint64_t key[16] = {0};
        memcpy(key, password->bytes, password->length);
        for (int i = 0; i < 16; i++)
            key[i] = be64toh(key[i]) ^ (outer ? 0x5c5c5c5c5c5c5c5c : 0x3636363636363636);
        absorb(chain->pads[outer], sha512_start, key);
    }
    for (uint32_t i = 0; i < message->size / BLOCK_BYTES; i++)
        absorb(chain->link, i ? chain->link : chain->pads[0], message->words + 16 * i);
    relink(chain->link, chain->pads[1]);
    memcpy(chain->sum, chain->link, sizeof chain->sum);
}

void audit_pbkdf2_derive(const struct pbkdf2_salt *salt, const struct audit_password *password,
                         uint8_t *key)
{
    for (uint32_t done = 0; done < salt->key_size; done += DIGEST_BYTES) {
        struct kdf_message message;
        struct pbkdf2_chain chain = {0};
        audit_pbkdf2_message(salt, done / DIGEST_BYTES + 1, &message);
        audit_pbkdf2_begin(&message, password, &chain);
        for (uint32_t round = 1; round < salt->rounds; round++) {
            relink(chain.link, chain.pads[0]);
            relink(chain.link, chain.pads[1]);
            for (int i = 0; i < 8; i++)
                chain.sum[i] ^= chain.link[i];
        }
        swap_bytes(chain.sum, 8);
        uint32_t left = salt->key_size - done;
        memcpy(key + done, chain.sum, left < DIGEST_BYTES ? left : DIGEST_BYTES);
    }
}
