/* Fills Argon2's memory (RFC 9106, 3.2 and 3.4). A team fills one lane.
 *
 * When memory holds too few hashes to hide its latency, the time from one reference's arrival to
 * the request for the next sets the speed, so that request goes out before the block is complete.
 * Where a counter gives the references, it goes out two blocks ahead.
 */

LULL_FUNCTION void load(const struct team *team, LULL_GLOBAL const struct block *block, uint64_t *v)
{
    LULL_UNROLL
    for (int i = 0; i < 2; i++) {
        struct pair pair = block->pairs[i][team->item];
        v[2 * i] = pair.first;
        v[2 * i + 1] = pair.second;
    }
}

LULL_FUNCTION void store(const struct team *team, LULL_GLOBAL struct block *block,
                         const uint64_t *v)
{
    LULL_UNROLL
    for (int i = 0; i < 2; i++) {
        struct pair pair = {v[2 * i], v[2 * i + 1]};
        block->pairs[i][team->item] = pair;
    }
}

/* Starts a block on its way into the cache. */
LULL_FUNCTION void request(const struct team *team, LULL_GLOBAL const struct block *block)
{
#if LULL_NVIDIA_ARCH
    asm volatile(
        "prefetch.global.L2 [%0];" ::"l"((LULL_GLOBAL const uint64_t *)block + 4 * team->item));
#endif
}

LULL_FUNCTION void make_addresses(const struct team *team, struct argon2_costs costs,
                                  struct argon2_segment segment, uint32_t index,
                                  LULL_LOCAL uint64_t *addresses)
{
    uint64_t v[4];
    LULL_UNROLL
    for (int i = 0; i < 4; i++)
        v[i] = argon2_counter_word(costs, segment, index, word_held(team->item, ROWS, i));
    LULL_NO_UNROLL
    for (int twice = 0; twice < 2; twice++) {
        uint64_t input[4] = {v[0], v[1], v[2], v[3]};
        permute(team, v);
        complete(team, v, input);
    }
    LULL_UNROLL
    for (int i = 0; i < 4; i++)
        addresses[team->places[ROWS][i]] = v[i];
    team_barrier();
}

LULL_FUNCTION uint64_t address_for(LULL_LOCAL const uint64_t *addresses, uint32_t index)
{
    return addresses[place_of(index % ARGON2_BLOCK_WORDS)];
}

LULL_FUNCTION uint32_t counted_reference(struct argon2_costs costs, struct argon2_segment segment,
                                         uint32_t index, LULL_LOCAL const uint64_t *addresses)
{
    return argon2_reference(costs, segment, index, address_for(addresses, index));
}

/* Makes the segment's blocks `from` to `to` - 1. If `counted`, `addresses` must cover them all. */
LULL_FUNCTION void fill(const struct team *team, LULL_GLOBAL struct block *blocks,
                        struct argon2_costs costs, struct argon2_segment segment, uint32_t from,
                        uint32_t to, bool counted, LULL_LOCAL const uint64_t *addresses)
{
    uint32_t lane_length = ARGON2_SLICES * segment.length;
    uint32_t column = segment.slice * segment.length + from;
    LULL_GLOBAL struct block *made = blocks + (segment.lane * lane_length + column);
    bool keep = argon2_keeps_old_block(costs, segment);

    uint64_t v[4];
    load(team, column ? made - 1 : made + (lane_length - 1), v);
    uint64_t random = counted ? address_for(addresses, from) : share(team, v[0]);
    LULL_GLOBAL struct block *reference = blocks + argon2_reference(costs, segment, from, random);

    LULL_NO_UNROLL
    for (uint32_t next = from + 1; next <= to; next++, made++) {
        uint64_t other[4], kept[4] = {0, 0, 0, 0};
        if (keep)
            load(team, made, kept);
        load(team, reference, other);
        if (keep && next < to)
            request(team, made + 1);
        if (counted) {
            reference = blocks + counted_reference(costs, segment, next, addresses);
            if (next + 1 < to)
                request(team, blocks + counted_reference(costs, segment, next + 1, addresses));
        }
        LULL_UNROLL
        for (int i = 0; i < 4; i++) {
            v[i] ^= other[i];
            kept[i] ^= v[i];
        }
        permute(team, v);
        if (!counted) {
            reference =
                blocks + argon2_reference(costs, segment, next, share(team, v[0] ^ kept[0]));
            request(team, reference);
        }
        complete(team, v, kept);
        store(team, made, v);
    }
}

/* Makes `steps` blocks of each lane, from `column` of `pass` on. With several lanes, they must lie
 * in one slice. */
LULL_KERNEL void LULL_BOUNDS(ARGON2_TEAM, 16)
    advance(BATCH_PARAMETERS, uint32_t pass, uint32_t column, uint32_t steps)
{
    LULL_SHARED uint64_t table[ARGON2_BLOCK_WORDS + 1], addresses[ARGON2_BLOCK_WORDS];
    struct team team;
    join(&team, table);
    uint32_t hash = lull_group(0) / costs.lanes, length = argon2_segment_length(costs);
    LULL_GLOBAL struct block *blocks = BLOCKS_OF(hash);
    struct argon2_segment segment = {pass, column / length, lull_group(0) % costs.lanes, length};

    LULL_NO_UNROLL
    for (uint32_t from = column % length; steps;) {
        uint32_t to = steps < length - from ? from + steps : length;
        if (argon2_uses_counter(costs, segment)) {
            uint32_t covered = (from / ARGON2_BLOCK_WORDS + 1) * ARGON2_BLOCK_WORDS;
            to = to < covered ? to : covered;
            make_addresses(&team, costs, segment, from, addresses);
            fill(&team, blocks, costs, segment, from, to, true, addresses);
        } else {
            fill(&team, blocks, costs, segment, from, to, false, addresses);
        }
        steps -= to - from;
        from = to < length ? to : 0;
        segment.slice = (segment.slice + (from == 0)) % ARGON2_SLICES;
        segment.pass += from == 0 && segment.slice == 0;
    }
}
