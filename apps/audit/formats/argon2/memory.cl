/* Where a batch's Argon2 blocks lie on the device. */

/* A block is shared by ARGON2_TEAM items. Item 4 * row + j has words j, j + 4, j + 8 and j + 12
 * of that row, as two pairs, so that the team's accesses are wide and contiguous. */
struct __attribute__((aligned(16))) pair {
    uint64_t first, second;
};

struct block {
    struct pair pairs[2][ARGON2_TEAM];
};

/* Every kernel's first parameters. */
#define BATCH_PARAMETERS                                                                           \
    LULL_GLOBAL struct block *buffer0, LULL_GLOBAL struct block *buffer1,                          \
        LULL_GLOBAL struct block *buffer2, LULL_GLOBAL struct block *buffer3,                      \
        LULL_GLOBAL struct block *buffer4, LULL_GLOBAL struct block *buffer5,                      \
        LULL_GLOBAL struct block *buffer6, LULL_GLOBAL struct block *buffer7, uint32_t per_buffer, \
        struct argon2_costs costs

#define BUFFER(n)       \
    (n == 0   ? buffer0 \
     : n == 1 ? buffer1 \
     : n == 2 ? buffer2 \
     : n == 3 ? buffer3 \
     : n == 4 ? buffer4 \
     : n == 5 ? buffer5 \
     : n == 6 ? buffer6 \
              : buffer7)

#define BLOCKS_OF(hash) \
    (BUFFER(hash / per_buffer) + (uint64_t)(hash % per_buffer) * argon2_block_count(costs))

LULL_FUNCTION LULL_GLOBAL uint64_t *word_of(LULL_GLOBAL struct block *block, uint32_t word)
{
    LULL_GLOBAL struct pair *pair = &block->pairs[word / 8 % 2][word / 16 * 4 + word % 4];
    return &pair->first + word / 4 % 2;
}
