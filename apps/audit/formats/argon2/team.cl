/* Argon2's compression function (RFC 9106, 3.5 and 3.6), by a group of ARGON2_TEAM items.
 *
 * Each item holds four words of a block, and mixes them with the RFC's GB. Between two mixes, the
 * words change hands through a table in shared memory. On NVIDIA's cards a team is a warp. */

#define TEAM_IS_WARP (LULL_NVIDIA_ARCH >= 70)

/* The sets of four words that are mixed, in turn. */
enum { ROWS, ROW_DIAGONALS, COLUMNS, COLUMN_DIAGONALS, STAGES };

struct team {
    LULL_LOCAL uint64_t *table; /* a block, and then one more word */
    uint32_t item;
    uint32_t places[STAGES][4]; /* of this item's words in the table */
};

/* The order in which no stage's accesses meet in a bank. */
LULL_FUNCTION uint32_t place_of(uint32_t word)
{
    return word ^ (word >> 1 & 8) ^ (word >> 3 & 4);
}

/* Which word of the block an item holds as its `i`th in a stage. */
LULL_FUNCTION uint32_t word_held(uint32_t item, uint32_t stage, uint32_t i)
{
    uint32_t line = item / 4, k = 4 * i + (item + i * (stage % 2)) % 4;
    return stage < COLUMNS ? 16 * line + k : k / 2 * 16 + 2 * line + k % 2;
}

LULL_FUNCTION void join(struct team *team, LULL_LOCAL uint64_t *table)
{
    team->table = table;
    team->item = lull_item_in_group(0);
    LULL_UNROLL
    for (uint32_t stage = 0; stage < STAGES; stage++) {
        LULL_UNROLL
        for (uint32_t i = 0; i < 4; i++)
            team->places[stage][i] = place_of(word_held(team->item, stage, i));
    }
}

LULL_FUNCTION void team_barrier(void)
{
#if TEAM_IS_WARP
    asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
#else
    lull_barrier();
#endif
}

/* The first item's word, for all. */
LULL_FUNCTION uint64_t share(const struct team *team, uint64_t word)
{
#if TEAM_IS_WARP
    uint32_t low = word, high = word >> 32;
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(low));
    asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, 0xffffffff;" : "+r"(high));
    return (uint64_t)high << 32 | low;
#else
    team_barrier();
    if (team->item == 0)
        team->table[ARGON2_BLOCK_WORDS] = word;
    team_barrier();
    return team->table[ARGON2_BLOCK_WORDS];
#endif
}

/* Trades this stage's words for the next one's. An item writes only where it last read, so one
 * barrier is enough. */
LULL_FUNCTION void pass_on(const struct team *team, uint64_t *v, int stage)
{
    int first = stage == ROWS || stage == COLUMNS; /* a diagonal starts at the same word */
    LULL_UNROLL
    for (int i = first; i < 4; i++)
        team->table[team->places[stage][i]] = v[i];
    team_barrier();
    LULL_UNROLL
    for (int i = first; i < 4; i++)
        v[i] = team->table[team->places[(stage + 1) % STAGES][i]];
}

LULL_FUNCTION uint64_t add_with_product(uint64_t a, uint64_t b)
{
    return a + b + 2 * ((uint64_t)(uint32_t)a * (uint32_t)b);
}

LULL_FUNCTION void mix(uint64_t *v)
{
    v[0] = add_with_product(v[0], v[1]);
    v[3] = blake2b_rotate(v[3] ^ v[0], 32);
    v[2] = add_with_product(v[2], v[3]);
    v[1] = blake2b_rotate(v[1] ^ v[2], 24);
    v[0] = add_with_product(v[0], v[1]);
    v[3] = blake2b_rotate(v[3] ^ v[0], 16);
    v[2] = add_with_product(v[2], v[3]);
    v[1] = blake2b_rotate(v[1] ^ v[2], 63);
}

/* Permutes the rows and the columns. The first item then has the block's first word in v[0]. */
LULL_FUNCTION void permute(const struct team *team, uint64_t *v)
{
    mix(v);
    LULL_UNROLL
    for (int stage = ROWS; stage < COLUMN_DIAGONALS; stage++) {
        pass_on(team, v, stage);
        mix(v);
    }
}

/* Follows permute(): brings the words back to their rows, and XORs `kept` into them. */
LULL_FUNCTION void complete(const struct team *team, uint64_t *v, const uint64_t *kept)
{
    pass_on(team, v, COLUMN_DIAGONALS);
    LULL_UNROLL
    for (int i = 0; i < 4; i++)
        v[i] ^= kept[i];
}
