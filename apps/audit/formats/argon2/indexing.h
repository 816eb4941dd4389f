/* Argon2's costs, and which earlier block goes into a new one (RFC 9106, 3.4). For host and
 * device. */
#ifndef AUDIT_FORMATS_ARGON2_INDEXING_H
#define AUDIT_FORMATS_ARGON2_INDEXING_H

#ifndef LULL_FUNCTION
#include "formats/kdf/portable.h"
#endif

enum { ARGON2_D, ARGON2_I, ARGON2_ID };
enum { ARGON2_OLD_VERSION = 16, ARGON2_NEW_VERSION = 19 };
enum { ARGON2_SLICES = 4, ARGON2_BLOCK_WORDS = 128, ARGON2_BLOCK_BYTES = 1024 };
enum { ARGON2_PASSWORD_AT = 28 }; /* in the first hash's input, after the costs and its length */
enum { ARGON2_TEAM = 32 };        /* the items that work on one block on a device */

/* In the order in which the first hash takes them. */
struct argon2_costs {
    uint32_t lanes, tag_size, memory_kib, passes, version, type;
};

/* One lane's share of one slice of one pass. */
struct argon2_segment {
    uint32_t pass, slice, lane;
    uint32_t length; /* in blocks */
};

LULL_FUNCTION uint32_t argon2_segment_length(struct argon2_costs costs)
{
    return costs.memory_kib / (ARGON2_SLICES * costs.lanes);
}

LULL_FUNCTION uint32_t argon2_lane_length(struct argon2_costs costs)
{
    return argon2_segment_length(costs) * ARGON2_SLICES;
}

LULL_FUNCTION uint32_t argon2_block_count(struct argon2_costs costs)
{
    return argon2_lane_length(costs) * costs.lanes;
}

LULL_FUNCTION bool argon2_is_opening(struct argon2_segment segment)
{
    return segment.pass == 0 && segment.slice == 0;
}

/* Whether the references come from a counter, and so not from the password. */
LULL_FUNCTION bool argon2_uses_counter(struct argon2_costs costs, struct argon2_segment segment)
{
    return costs.type == ARGON2_I ||
           (costs.type == ARGON2_ID && segment.pass == 0 && segment.slice < 2);
}

LULL_FUNCTION bool argon2_keeps_old_block(struct argon2_costs costs, struct argon2_segment segment)
{
    return segment.pass > 0 && costs.version != ARGON2_OLD_VERSION;
}

/* A word of the counter block that gives the segment's block `index` its reference. */
LULL_FUNCTION uint64_t argon2_counter_word(struct argon2_costs costs, struct argon2_segment segment,
                                           uint32_t index, uint32_t word)
{
    return word == 0   ? segment.pass
           : word == 1 ? segment.lane
           : word == 2 ? segment.slice
           : word == 3 ? segment.length * ARGON2_SLICES * costs.lanes
           : word == 4 ? costs.passes
           : word == 5 ? costs.type
           : word == 6 ? index / ARGON2_BLOCK_WORDS + 1
                       : 0;
}

/* The block that the segment's block `index` refers to, counted through the lanes in turn. */
LULL_FUNCTION uint32_t argon2_reference(struct argon2_costs costs, struct argon2_segment segment,
                                        uint32_t index, uint64_t random)
{
    uint32_t lane = segment.lane, lane_length = ARGON2_SLICES * segment.length;
    if (costs.lanes > 1 && !argon2_is_opening(segment))
        lane = (uint32_t)(random >> 32) % costs.lanes;

    uint32_t finished = (segment.pass ? ARGON2_SLICES - 1 : segment.slice) * segment.length;
    uint32_t choices = lane == segment.lane ? finished + index - 1 : finished - (index == 0);
    uint32_t square = lull_multiply_high((uint32_t)random, (uint32_t)random);
    uint32_t choice = choices - 1 - lull_multiply_high(choices, square);

    uint32_t oldest = segment.pass ? (segment.slice + 1) * segment.length : 0;
    uint32_t before_wrap = lane_length - oldest;
    return lane * lane_length + (choice < before_wrap ? oldest + choice : choice - before_wrap);
}

#endif
