/* Argon2 on the host (RFC 9106, 3.2): from a password to the first blocks, and from the last ones
 * to the tag. */
#include "formats/argon2/argon2.h"
#include "formats/argon2/blake2b.h"
#include "formats/kdf/stop.h"

enum { HASH_BYTES = 64, CHUNK_BYTES = 128 };

/* The digest may overlap the message. */
static void blake2b(void *digest, uint32_t digest_size, const void *message, uint32_t size)
{
    uint64_t state[8];
    blake2b_start(state, digest_size);
    for (uint32_t done = 0; done < size;) {
        uint64_t chunk[CHUNK_BYTES / 8] = {0};
        uint32_t taken = size - done < CHUNK_BYTES ? size - done : CHUNK_BYTES;
        memcpy(chunk, (const uint8_t *)message + done, taken);
        done += taken;
        blake2b_compress(state, chunk, done, done == size);
    }
    memcpy(digest, state, digest_size);
}

/* The RFC's H', of at most a block. */
static void long_hash(uint8_t *digest, uint32_t digest_size, const void *message, uint32_t size)
{
    uint8_t link[4 + ARGON2_BLOCK_BYTES];
    memcpy(link, &digest_size, 4);
    memcpy(link + 4, message, size);
    size += 4;
    for (; digest_size > HASH_BYTES; digest_size -= HASH_BYTES / 2, digest += HASH_BYTES / 2) {
        blake2b(link, HASH_BYTES, link, size);
        memcpy(digest, link, HASH_BYTES / 2);
        size = HASH_BYTES;
    }
    blake2b(digest, digest_size, link, size);
}

static uint8_t *put_sized(uint8_t *at, const uint8_t *bytes, uint32_t size)
{
    return mempcpy(mempcpy(at, &size, sizeof size), bytes, size);
}

void audit_argon2_message(const struct argon2_salt *salt, const struct audit_password *password,
                          struct kdf_message *message)
{
    *message = (struct kdf_message){0};
    uint8_t *start = (uint8_t *)message->words;
    uint8_t *at = mempcpy(start, &salt->costs, sizeof salt->costs);
    at = put_sized(at, password->bytes, password->length);
    at = put_sized(at, salt->bytes, salt->size);
    message->size = at - start + 8; /* the sizes of the secret and the associated data, both 0 */
}

static size_t lane_words(struct argon2_costs costs)
{
    return (size_t)argon2_lane_length(costs) * ARGON2_BLOCK_WORDS;
}

static void seed(const struct argon2_salt *salt, const struct audit_password *password,
                 uint64_t *memory)
{
    struct kdf_message message;
    struct {
        uint8_t hash[HASH_BYTES];
        uint32_t column, lane;
    } input;
    audit_argon2_message(salt, password, &message);
    blake2b(input.hash, HASH_BYTES, message.words, message.size);
    for (input.lane = 0; input.lane < salt->costs.lanes; input.lane++) {
        uint8_t *lane = (uint8_t *)(memory + input.lane * lane_words(salt->costs));
        for (input.column = 0; input.column < 2; input.column++)
            long_hash(lane + input.column * ARGON2_BLOCK_BYTES, ARGON2_BLOCK_BYTES, &input,
                      sizeof input);
    }
}

static void finish(struct argon2_costs costs, const uint64_t *memory, uint8_t *tag)
{
    uint64_t sum[ARGON2_BLOCK_WORDS] = {0};
    for (uint32_t lane = 0; lane < costs.lanes; lane++) {
        const uint64_t *last = memory + (lane + 1) * lane_words(costs) - ARGON2_BLOCK_WORDS;
        for (int i = 0; i < ARGON2_BLOCK_WORDS; i++)
            sum[i] ^= last[i];
    }
    long_hash(tag, costs.tag_size, sum, sizeof sum);
}

int audit_argon2_derive(const struct argon2_salt *salt, const struct audit_password *passwords,
                        uint32_t count, uint64_t *memory, uint8_t tags[][AUDIT_MAX_DIGEST],
                        const atomic_bool *stop)
{
    size_t words = argon2_memory_bytes(salt->costs) / 8;
    for (uint32_t i = 0; i < count; i++)
        seed(salt, &passwords[i], memory + i * words);
    argon2_fill_fn *fill = AUDIT_SIMD_PICK(audit_argon2_fill);
    for (uint32_t pass = 0; pass < salt->costs.passes; pass++) {
        if (audit_check_stop(stop) < 0)
            return -ECANCELED;
        fill(salt->costs, pass, memory, count);
    }
    for (uint32_t i = 0; i < count; i++)
        finish(salt->costs, memory + i * words, tags[i]);
    return 0;
}
