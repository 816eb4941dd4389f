/* PBKDF2 with HMAC-SHA512 (RFC 8018, 5.2), one password to an item. Only the start of the key is
 * made; the host confirms the rest. */

LULL_FUNCTION void load(LULL_GLOBAL const uint64_t *chain, uint32_t count, uint32_t first,
                        uint64_t *words)
{
    LULL_UNROLL
    for (uint32_t i = 0; i < 8; i++)
        words[i] = chain[(first + i) * count];
}

LULL_FUNCTION void store(LULL_GLOBAL uint64_t *chain, uint32_t count, uint32_t first,
                         const uint64_t *words)
{
    LULL_UNROLL
    for (uint32_t i = 0; i < 8; i++)
        chain[(first + i) * count] = words[i];
}

LULL_FUNCTION uint64_t swap_bytes(uint64_t word)
{
    word = (word & 0x00ff00ff00ff00ff) << 8 | (word >> 8 & 0x00ff00ff00ff00ff);
    word = (word & 0x0000ffff0000ffff) << 16 | (word >> 16 & 0x0000ffff0000ffff);
    return word << 32 | word >> 32;
}

/* Hashes the outer key block, then the inner one and the salt after it. */
LULL_KERNEL void begin(LULL_GLOBAL uint64_t *chains, uint32_t count,
                       LULL_GLOBAL const struct kdf_job *job,
                       LULL_GLOBAL const struct audit_block *candidates, struct kdf_part part)
{
    if (lull_item(0) >= part.count)
        return;
    LULL_GLOBAL uint64_t *chain = chains + part.at + lull_item(0);
    uint64_t password[KDF_PASSWORD_WORDS], words[16], state[8];
    kdf_password(candidates, part, lull_item(0), password);

    LULL_NO_UNROLL
    for (uint32_t turn = 0; turn < 2 + job->message.size / 128; turn++) {
        uint64_t pad = turn == 0 ? 0x5c5c5c5c5c5c5c5c : 0x3636363636363636;
        LULL_UNROLL
        for (int i = 0; i < 16; i++)
            words[i] =
                turn < 2 ? swap_bytes(password[i]) ^ pad : job->message.words[(turn - 2) * 16 + i];
        LULL_UNROLL
        for (int i = 0; i < 8 && turn < 2; i++)
            state[i] = sha512_start[i];
        sha512_compress(state, state, words);
        store(chain, count,
              turn == 0   ? CHAIN_OUTER_PAD
              : turn == 1 ? CHAIN_INNER_PAD
                          : CHAIN_LINK,
              state);
    }
    chain[CHAIN_SUM * count] = 0;
}

/* Both halves of a round share one copy of SHA-512, for the instruction cache's sake. */
LULL_KERNEL void LULL_BOUNDS(256, 2)
    advance(LULL_GLOBAL uint64_t *chains, uint32_t count, uint32_t rounds)
{
    if (lull_item(0) >= count)
        return;
    LULL_GLOBAL uint64_t *chain = chains + lull_item(0);
    uint64_t link[8], pad[8], sum = chain[CHAIN_SUM * count];
    load(chain, count, CHAIN_LINK, link);
    LULL_NO_UNROLL
    for (uint32_t part = 0; part < 2 * rounds; part++) {
        bool outer = part % 2 == 0;
        load(chain, count, outer ? CHAIN_OUTER_PAD : CHAIN_INNER_PAD, pad);
        sha512_relink(link, pad);
        sum ^= outer ? link[0] : 0;
    }
    store(chain, count, CHAIN_LINK, link);
    chain[CHAIN_SUM * count] = sum;
}

LULL_KERNEL void finish(LULL_GLOBAL const uint64_t *chains, uint32_t count,
                        LULL_GLOBAL const struct kdf_job *job, LULL_GLOBAL struct audit_hits *hits,
                        uint64_t first)
{
    if (lull_item(0) < count &&
        kdf_starts_a_target(job, chains[CHAIN_SUM * count + lull_item(0)] >> 32))
        audit_hit(hits, first + lull_item(0));
}
