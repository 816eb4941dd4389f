/* What the Argon2 and PBKDF2 kernels share. Follows common.cl and job.h. */

enum { KDF_PASSWORD_WORDS = 16 };

/* Gives the bytes of a part's candidate as little-endian words, padded with zeros. */
LULL_FUNCTION void kdf_password(LULL_GLOBAL const struct audit_block *block, struct kdf_part part,
                                uint32_t which, uint64_t *words)
{
    uint16_t units[8 * KDF_PASSWORD_WORDS];
    audit_candidate(block, part.first + which % part.distinct, units);
    LULL_UNROLL
    for (uint32_t word = 0; word < KDF_PASSWORD_WORDS; word++) {
        uint64_t bytes = 0;
        LULL_NO_UNROLL
        for (uint32_t at = 8 * word; at < 8 * word + 8 && at < block->length; at++)
            bytes |= (uint64_t)units[at] << at % 8 * 8;
        words[word] = bytes;
    }
}

LULL_FUNCTION bool kdf_starts_a_target(LULL_GLOBAL const struct kdf_job *job, uint32_t start)
{
    LULL_GLOBAL const uint32_t *starts = (LULL_GLOBAL const uint32_t *)(job + 1);
    uint32_t low = 0, high = job->target_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (starts[middle] == start)
            return true;
        if (starts[middle] < start)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}
