/* Argon2's BLAKE2b work (RFC 9106, 3.2 and 3.3): the first blocks, and the tag. */

enum { CHUNK_WORDS = 16, CHUNK_BYTES = 128 };

/* A chunk of H0's input: the job's message, with the password put into the gap left for it. */
LULL_FUNCTION void first_input(LULL_GLOBAL const struct kdf_job *job, const uint64_t *password,
                               uint32_t chunk, uint64_t *message)
{
    LULL_UNROLL
    for (int i = 0; i < CHUNK_WORDS; i++)
        message[i] = job->message.words[chunk * CHUNK_WORDS + i];
    LULL_UNROLL
    for (int part = 0; part < 2 * KDF_PASSWORD_WORDS; part++) {
        int to = part + ARGON2_PASSWORD_AT / 4;
        if (chunk == to / 2 / CHUNK_WORDS)
            message[to / 2 % CHUNK_WORDS] |=
                (uint64_t)(uint32_t)(password[part / 2] >> part % 2 * 32) << to % 2 * 32;
    }
}

/* Moves a word four bytes on, as the size in front of the input of H' requires. */
LULL_FUNCTION uint64_t shift_in(uint64_t word, uint32_t *carry)
{
    uint64_t shifted = word << 32 | *carry;
    *carry = word >> 32;
    return shifted;
}

/* One item makes one of the two first blocks of a lane. */
LULL_KERNEL void begin(BATCH_PARAMETERS, LULL_GLOBAL const struct kdf_job *job,
                       LULL_GLOBAL const struct audit_block *candidates, struct kdf_part part)
{
    uint32_t which = lull_item(0) / 2 / costs.lanes;
    if (which >= part.count)
        return;
    uint32_t column = lull_item(0) % 2, lane = lull_item(0) / 2 % costs.lanes;
    uint32_t hash = part.at + which, size = job->message.size;
    uint64_t password[KDF_PASSWORD_WORDS], message[CHUNK_WORDS], state[8];

    kdf_password(candidates, part, which, password);
    blake2b_start(state, 64);
    LULL_NO_UNROLL
    for (uint32_t done = 0; done < size; done += CHUNK_BYTES) {
        bool last = size - done <= CHUNK_BYTES;
        first_input(job, password, done / CHUNK_BYTES, message);
        blake2b_compress(state, message, last ? size : done + CHUNK_BYTES, last);
    }

    uint32_t carry = ARGON2_BLOCK_BYTES;
    LULL_UNROLL
    for (int i = 0; i < 8; i++) {
        message[i] = shift_in(state[i], &carry);
        message[8 + i] = 0;
    }
    message[8] = shift_in(column, &carry);
    message[9] = lane;
    size = 4 + 64 + 8;

    LULL_GLOBAL struct block *block = BLOCKS_OF(hash) + lane * argon2_lane_length(costs) + column;
    LULL_NO_UNROLL
    for (uint32_t word = 0; word < ARGON2_BLOCK_WORDS - 4; word += 4) {
        blake2b_start(state, 64);
        blake2b_compress(state, message, size, true);
        LULL_UNROLL
        for (int i = 0; i < 8; i++) {
            if (i < 4 || word == ARGON2_BLOCK_WORDS - 8)
                *word_of(block, word + i) = state[i];
            message[i] = state[i];
        }
        message[8] = message[9] = 0;
        size = 64;
    }
}

/* A chunk of the XOR of the lanes' last blocks; zeros past their end. */
LULL_FUNCTION void last_input(LULL_GLOBAL struct block *blocks, struct argon2_costs costs,
                              uint32_t chunk, uint64_t *message)
{
    LULL_UNROLL
    for (int i = 0; i < CHUNK_WORDS; i++)
        message[i] = 0;
    LULL_NO_UNROLL
    for (uint32_t lane = 1; lane <= costs.lanes && chunk < 8; lane++) {
        LULL_GLOBAL struct block *last = blocks + (lane * argon2_lane_length(costs) - 1);
        LULL_UNROLL
        for (int i = 0; i < CHUNK_WORDS; i++)
            message[i] ^= *word_of(last, chunk * CHUNK_WORDS + i);
    }
}

/* One item makes the start of one tag, for which the first link of H' is enough. */
LULL_KERNEL void finish(BATCH_PARAMETERS, LULL_GLOBAL const struct kdf_job *job,
                        LULL_GLOBAL struct audit_hits *hits, uint64_t first, uint32_t count)
{
    if (lull_item(0) >= count)
        return;
    uint32_t hash = lull_item(0), carry = costs.tag_size;
    uint64_t message[CHUNK_WORDS], state[8];

    blake2b_start(state, costs.tag_size < 64 ? costs.tag_size : 64);
    LULL_NO_UNROLL
    for (uint32_t chunk = 0; chunk <= 8; chunk++) {
        last_input(BLOCKS_OF(hash), costs, chunk, message);
        LULL_UNROLL
        for (int i = 0; i < CHUNK_WORDS; i++)
            message[i] = shift_in(message[i], &carry);
        blake2b_compress(state, message, chunk * CHUNK_BYTES + (chunk < 8 ? CHUNK_BYTES : 4),
                         chunk == 8);
    }
    uint32_t bytes = state[0];
    uint32_t start = bytes << 24 | (bytes & 0xff00) << 8 | (bytes >> 8 & 0xff00) | bytes >> 24;
    if (kdf_starts_a_target(job, start))
        audit_hit(hits, first + hash);
}
