/* Packs a block of candidates for the kernels. */
#include "formats/common/gpu.h"

#include <string.h>

/* As `struct audit_block` in common.cl. The places' units follow it, and then the words. */
struct packed_block {
    uint64_t per_word;
    uint32_t length, word_at, word_length;
    uint32_t words; /* where they start among the units */
    struct {
        uint32_t count, start;
    } places[AUDIT_MAX_LENGTH];
    uint16_t units[];
};

static size_t count_units(const struct audit_block *block)
{
    size_t units = block->word_count * block->word_length;
    for (uint32_t at = 0; at < block->length; at++)
        if (block->places[at].units)
            units += block->places[at].count;
    return units;
}

static void pack(const struct audit_block *block, struct packed_block *packed)
{
    uint32_t used = 0;
    for (uint32_t at = 0; at < block->length; at++) {
        const struct audit_place *place = &block->places[at];
        packed->places[at].count = place->count;
        packed->places[at].start = used;
        if (place->units) {
            memcpy(packed->units + used, place->units, place->count * sizeof(uint16_t));
            used += place->count;
        }
    }
    packed->per_word = block->per_word;
    packed->length = block->length;
    packed->word_at = block->word_at;
    packed->word_length = block->word_length;
    packed->words = used;
    if (block->word_length)
        memcpy(packed->units + used, block->words,
               block->word_count * block->word_length * sizeof(uint16_t));
}

int audit_gpu_set_block(struct audit_gpu *gpu, const struct audit_block *block)
{
    if (gpu->has_block && gpu->block_edition == block->edition)
        return 0;
    gpu->has_block = false;
    size_t bytes = sizeof(struct packed_block) + count_units(block) * sizeof(uint16_t);
    /* The last block may still be on its way, if it was never searched. */
    int status = audit_from_lull(lull_stream_wait(gpu->stream, 0));
    if (!status)
        status = audit_upload_reserve(&gpu->block, gpu->device, bytes);
    if (status)
        return status;
    pack(block, gpu->block.staging);
    status = audit_upload_send(&gpu->block, gpu->stream, bytes);
    gpu->block_edition = block->edition;
    gpu->has_block = !status;
    return status;
}
