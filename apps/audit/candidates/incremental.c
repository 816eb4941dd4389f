/* Incremental mode: ranks the characters at each place, and turns boxes of ranks into patterns. */
#include "candidates/boxes.h"
#include "candidates/mode.h"
#include "support/array.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LENGTH = AUDIT_STATISTICS_LENGTH, CHARACTERS = AUDIT_STATISTICS_CHARACTERS };
enum { DEFAULT_LENGTH = 13, LACKING = -1 };

struct incremental {
    struct audit_mode mode;
    const struct audit_pattern *mask;
    struct audit_boxes boxes;
    struct audit_statistics statistics;
    uint32_t count; /* of symbols, which may be fewer than characters */
    struct audit_symbol symbols[CHARACTERS];
    int symbol_of[CHARACTERS];
    struct audit_odds odds[LENGTH + 1];
    struct audit_symbol ranked[LENGTH + 1][LENGTH][CHARACTERS];
};

struct weighted {
    double weight;
    uint32_t symbol;
};

static void find_symbols(struct incremental *self, const struct audit_codec *codec)
{
    for (uint32_t i = 0; i < self->statistics.count; i++) {
        struct audit_symbol symbol = audit_codec_symbol(codec, self->statistics.characters[i]);
        uint32_t known = 0;
        while (known < self->count && !audit_codec_same(codec, &self->symbols[known], &symbol))
            known++;
        self->symbol_of[i] = symbol.length ? (int)known : LACKING;
        if (symbol.length && known == self->count)
            self->symbols[self->count++] = symbol;
    }
}

static int heaviest_first(const void *left, const void *right)
{
    const struct weighted *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight > b->weight ? -1 : 1;
    return a->symbol < b->symbol ? -1 : 1;
}

static void rank_place(struct incremental *self, int length, int place)
{
    struct weighted row[CHARACTERS] = {0};
    double total = 0;
    for (uint32_t i = 0; i < self->statistics.count; i++) {
        int symbol = self->symbol_of[i];
        if (symbol == LACKING)
            continue;
        row[symbol].symbol = (uint32_t)symbol;
        row[symbol].weight += self->statistics.weights[length][place][i];
        total += self->statistics.weights[length][place][i];
    }
    qsort(row, self->count, sizeof *row, heaviest_first);
    double *below = self->odds[length].below[place];
    for (uint32_t rank = 0; rank < self->count; rank++) {
        self->ranked[length][place][rank] = self->symbols[row[rank].symbol];
        below[rank + 1] = below[rank] + row[rank].weight / total;
    }
    self->mode.checksum = audit_checksum(self->mode.checksum, below, self->count * sizeof *below);
    self->mode.checksum = audit_checksum(self->mode.checksum, self->ranked[length][place],
                                         self->count * sizeof *self->symbols);
}

static int add_length(struct incremental *self, int length)
{
    double size = self->boxes.factor;
    for (int place = 0; place < length; place++) {
        rank_place(self, length, place);
        size *= self->count;
    }
    self->odds[length].of_length = self->statistics.lengths[length];
    self->mode.size += size;
    return audit_boxes_add_length(&self->boxes, (uint32_t)length, self->count);
}

static int add_lengths(struct incremental *self, const struct audit_mode_setup *setup)
{
    const struct audit_plan *plan = setup->plan;
    int added = (int)self->mask->length, first = MAX(plan->min_length - added, 0);
    const struct audit_format *format = setup->codec->format;
    int room = (int)format->max_length - added;
    int last = plan->max_length >= 0 ? plan->max_length - added : MAX(first, DEFAULT_LENGTH);
    bool overflows = (plan->max_length >= 0 ? last : first) > room;
    if (overflows && plan->may_cut && format->cuts) {
        room = (int)(format->max_length - self->mask->word_at); /* what follows the word is cut */
        first = MIN(first, room);
    }
    last = MIN(last, room);
    if (last > LENGTH)
        return audit_fail(EINVAL, "incremental mode's limit is %d characters", LENGTH);
    if (last < first)
        return audit_fail(EINVAL, "the mask alone is longer than --max-length");
    int status = 0;
    for (int length = first; length <= last && !status; length++)
        status = add_length(self, length);
    return status;
}

static int next_box(struct audit_mode *mode, struct audit_pattern *pattern)
{
    struct incremental *self = (struct incremental *)mode;
    const struct audit_pattern *mask = self->mask;
    struct audit_box box;
    int status = audit_boxes_next(&self->boxes, &box);
    if (status <= 0)
        return status;
    *pattern = *mask;
    pattern->length += box.length;
    struct audit_set *sets = pattern->sets + mask->word_at;
    memmove(sets + box.length, sets, (mask->length - mask->word_at) * sizeof *sets);
    for (uint32_t at = 0; at < box.length; at++)
        sets[at] = (struct audit_set){&self->ranked[box.length][at][box.places[at].first],
                                      box.places[at].count};
    return 1;
}

static void close_incremental(struct audit_mode *mode)
{
    audit_boxes_free(&((struct incremental *)mode)->boxes);
    free(mode);
}

int audit_incremental_open(const struct audit_mode_setup *setup, struct audit_mode **mode)
{
    struct incremental *self = calloc(1, sizeof *self);
    if (!self)
        return audit_no_memory();
    *mode = &self->mode;
    self->mode = (struct audit_mode){.next = next_box, .close = close_incremental};
    self->mask = &setup->mask->pattern;
    self->boxes =
        (struct audit_boxes){.odds = self->odds, .factor = audit_pattern_size(self->mask)};
    const char *name = setup->plan->incremental;
    if (!audit_statistics_built_in(name, &self->statistics) &&
        audit_statistics_read(name, &self->statistics))
        return -EINVAL;
    find_symbols(self, setup->codec);
    if (!self->count)
        return audit_fail(EINVAL, "%s has none of the characters of %s", setup->codec->target.name,
                          name);
    return add_lengths(self, setup);
}
