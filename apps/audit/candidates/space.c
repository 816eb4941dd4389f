/* Expands a mode's patterns, takes this node's share of each block, and numbers the result. */
#include "candidates/space.h"

#include "candidates/mode.h"
#include "support/array.h"
#include "text/say.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

struct audit_space {
    const struct audit_plan *plan;
    const struct audit_codec *codec;
    struct audit_mask mask;
    struct audit_mode *mode;
    struct audit_expansion expansion;
    uint64_t position;
    bool ended;
};

static int check_plan(const struct audit_space *self)
{
    const struct audit_plan *plan = self->plan;
    const struct audit_format *format = self->codec->format;
    bool has_words = plan->wordlist || plan->incremental;
    if (self->mask.has_word && !has_words)
        return audit_fail(EINVAL, "?w in a mask needs --wordlist or --incremental");
    if (!self->mask.has_word && has_words)
        return audit_fail(EINVAL, "the mask needs ?w, to say where each word goes");
    if (plan->max_length >= 0 && plan->min_length > plan->max_length)
        return audit_fail(EINVAL, "--min-length is above --max-length");
    int longest = MAX(plan->min_length, plan->max_length);
    if (longest > (int)format->max_length && !(format->cuts && (plan->wordlist || plan->may_cut)))
        return audit_fail(EINVAL, "a length of %d is too long: the limit of %s is %u", longest,
                          format->name, format->max_length);
    bool is_cut = plan->may_cut && format->cuts && self->mask.pattern.word_at < format->max_length;
    if (has_words && self->mask.pattern.length > format->max_length && !is_cut)
        return audit_fail(EINVAL, "the mask adds %u places, and the limit of %s is %u",
                          self->mask.pattern.length, format->name, format->max_length);
    return 0;
}

static int open_mode(struct audit_space *self)
{
    const struct audit_plan *plan = self->plan;
    int status = audit_mask_parse(plan->mask ? plan->mask : "?w", plan->custom_sets, self->codec,
                                  &self->mask);
    if (status || (status = check_plan(self)))
        return status;
    audit_mode_open *open = plan->wordlist      ? audit_words_open
                            : plan->incremental ? audit_incremental_open
                                                : audit_lengths_open;
    return open(&(struct audit_mode_setup){plan, self->codec, &self->mask}, &self->mode);
}

int audit_space_open(const struct audit_plan *plan, const struct audit_codec *codec,
                     struct audit_space **space)
{
    struct audit_space *self = calloc(1, sizeof *self);
    if (!self)
        return audit_no_memory();
    self->plan = plan;
    self->codec = codec;
    int status = open_mode(self);
    if (status)
        audit_space_close(self);
    else
        *space = self;
    return status;
}

void audit_space_close(struct audit_space *self)
{
    if (!self)
        return;
    if (self->mode)
        self->mode->close(self->mode);
    audit_expansion_free(&self->expansion);
    audit_mask_free(&self->mask);
    free(self);
}

static bool splits_blocks(const struct audit_space *self)
{
    return self->plan->node.count > 1 && !self->mode->takes_share;
}

static void take_share(const struct audit_space *self, struct audit_piece *piece)
{
    const struct audit_plan *plan = self->plan;
    piece->first = 0;
    piece->count = audit_block_size(&piece->block);
    if (!splits_blocks(self))
        return;
    __extension__ unsigned __int128 size = piece->count;
    piece->first = (uint64_t)(size * (plan->node.first - 1) / plan->node.count);
    piece->count = (uint64_t)(size * plan->node.last / plan->node.count) - piece->first;
}

static int next_block(struct audit_space *self, struct audit_block *block)
{
    while (!audit_expansion_next(&self->expansion, block)) {
        struct audit_pattern pattern;
        int status = self->ended ? 0 : self->mode->next(self->mode, &pattern);
        self->ended = !status;
        if (status <= 0 ||
            (status = audit_expansion_start(&self->expansion, &pattern, self->codec->format)))
            return status;
    }
    return 1;
}

int audit_space_next(struct audit_space *self, struct audit_piece *piece)
{
    do {
        int status = next_block(self, &piece->block);
        if (status <= 0)
            return status;
        take_share(self, piece);
    } while (!piece->count);
    if (self->position + piece->count > AUDIT_MAX_POSITION)
        return audit_fail(EOVERFLOW, "one search can try 2^62 candidates; split it with --node");
    piece->position = self->position;
    self->position += piece->count;
    return 1;
}

double audit_space_size(const struct audit_space *self)
{
    const struct audit_plan *plan = self->plan;
    if (self->ended)
        return (double)self->position;
    if (!splits_blocks(self))
        return self->mode->size;
    return self->mode->size * (plan->node.last - plan->node.first + 1) / plan->node.count;
}

uint64_t audit_space_checksum(const struct audit_space *self)
{
    return self->mode->checksum;
}

void audit_space_warn(const struct audit_space *self)
{
    if (self->ended && !self->position && !self->plan->node.count)
        audit_say("Warning: there was no candidate to try; is the word list empty, or every word "
                  "outside the lengths?");
    if (self->mode->padding > 0)
        audit_say("Warning: most words end in a space or a tab, which was tried as part of each");
    uint64_t count = self->mode->too_long;
    if (count)
        audit_say("Warning: passed over %" PRIu64 " word%s too long for %s", count,
                  audit_plural(count, "s"), self->codec->format->name);
    count = self->mode->unusable;
    if (count)
        audit_say("Warning: passed over %" PRIu64 " word%s not valid in %s or %s; see --encoding "
                  "and --target-encoding",
                  count, audit_plural(count, "s"), self->codec->input.name,
                  self->codec->format->text == AUDIT_UTF16 ? "UTF-16" : self->codec->target.name);
}
