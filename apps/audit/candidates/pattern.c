/* Expands a pattern into blocks. */
#include "candidates/pattern.h"

#include "support/array.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAX_BLOCK_SIZE (UINT64_C(1) << 60)

/* The members of a set that differ only in their last unit. */
struct audit_run {
    struct audit_symbol sample;
    uint32_t first_unit, count;
};

uint64_t audit_new_edition(void)
{
    static atomic_uint_least64_t last;
    return ++last;
}

static bool same_start(const struct audit_symbol *a, const struct audit_symbol *b)
{
    return a->length == b->length &&
           !memcmp(a->units, b->units, (a->length - 1) * sizeof(uint16_t));
}

/* Returns how many runs the set has. */
static uint32_t find_runs(const struct audit_set *set, struct audit_run *runs, uint16_t *units,
                          uint32_t unit_count)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < set->count; i++) {
        uint32_t known = 0;
        while (known < count && !same_start(&runs[known].sample, &set->symbols[i]))
            known++;
        if (known < count)
            continue;
        struct audit_run *run = &runs[count++];
        *run = (struct audit_run){set->symbols[i], unit_count, 0};
        for (uint32_t j = i; j < set->count; j++)
            if (same_start(&run->sample, &set->symbols[j]))
                units[unit_count + run->count++] = set->symbols[j].units[run->sample.length - 1];
        unit_count += run->count;
    }
    return count;
}

static void find_shortest_rests(struct audit_expansion *self)
{
    uint32_t units = 0;
    for (uint32_t at = self->pattern.length; at--;) {
        const struct audit_set *set = &self->pattern.sets[at];
        uint32_t shortest = UINT16_MAX;
        for (uint32_t i = 0; i < set->count; i++)
            shortest = MIN(shortest, set->symbols[i].length);
        units += shortest;
        self->wheels[at].shortest_rest = units;
    }
}

int audit_expansion_start(struct audit_expansion *self, const struct audit_pattern *pattern,
                          const struct audit_format *format)
{
    size_t symbols = 0;
    for (uint32_t at = 0; at < pattern->length; at++)
        symbols += pattern->sets[at].count;
    if (audit_reserve(&self->runs, &self->run_capacity, symbols, sizeof *self->runs) ||
        audit_reserve(&self->units, &self->unit_capacity, symbols, sizeof *self->units))
        return -ENOMEM;
    self->format = format;
    self->pattern = *pattern;
    self->has_more = true;
    memset(self->wheels, 0, pattern->length * sizeof *self->wheels);
    for (uint32_t at = 0, runs = 0, units = 0; at < pattern->length; at++) {
        self->wheels[at].first_run = runs;
        self->wheels[at].run_count =
            find_runs(&pattern->sets[at], self->runs + runs, self->units, units);
        runs += self->wheels[at].run_count;
        units += pattern->sets[at].count;
    }
    find_shortest_rests(self);
    return 0;
}

void audit_expansion_free(struct audit_expansion *self)
{
    free(self->runs);
    free(self->units);
}

static const struct audit_run *current_run(const struct audit_expansion *self, uint32_t at)
{
    return &self->runs[self->wheels[at].first_run + self->wheels[at].run];
}

/* Moves on to the next choice among the first `count` sets. */
static void turn_wheels(struct audit_expansion *self, uint32_t count)
{
    for (uint32_t at = count; at--;) {
        if (self->wheels[at].is_pinned && ++self->wheels[at].member < current_run(self, at)->count)
            return;
        self->wheels[at].member = 0;
        if (++self->wheels[at].run < self->wheels[at].run_count)
            return;
        self->wheels[at].run = 0;
    }
    self->has_more = false;
}

static bool add_place(const struct audit_expansion *self, struct audit_block *block,
                      const uint16_t *units, uint32_t count)
{
    if (block->length == self->format->max_length)
        return false;
    block->places[block->length++] = (struct audit_place){units, count};
    block->per_word *= count;
    return true;
}

static bool add_set(struct audit_expansion *self, struct audit_block *block, uint32_t at)
{
    const struct audit_run *run = current_run(self, at);
    bool is_pinned = run->count > MAX_BLOCK_SIZE / audit_block_size(block);
    self->wheels[at].is_pinned = is_pinned;
    for (int i = 0; i < run->sample.length - 1; i++)
        if (!add_place(self, block, &run->sample.units[i], 1))
            return false;
    return add_place(self, block, self->units + run->first_unit + self->wheels[at].member,
                     is_pinned ? 1 : run->count);
}

static bool add_words(const struct audit_expansion *self, struct audit_block *block)
{
    block->word_at = block->word_length ? block->length : 0;
    for (uint32_t i = 0; i < block->word_length; i++)
        if (!add_place(self, block, NULL, 1))
            return false;
    return true;
}

/* Without this, a row of wide characters would be tried in every way that cannot fit. */
static bool can_fit(const struct audit_expansion *self, const struct audit_block *block,
                    uint32_t at)
{
    uint32_t words = at < self->pattern.word_at ? self->pattern.word_length : 0;
    return self->format->cuts ||
           block->length + words + self->wheels[at].shortest_rest <= self->format->max_length;
}

/* Returns whether the format can take the block. Sets past its limit are never turned. */
static bool compose(struct audit_expansion *self, struct audit_block *block)
{
    const struct audit_pattern *pattern = &self->pattern;
    block->length = block->word_at = 0;
    block->per_word = 1;
    block->words = pattern->words;
    block->word_length = pattern->word_length;
    block->word_count = pattern->word_count;
    bool usable = true;
    uint32_t at = 0;
    for (;; at++) {
        if (at == pattern->word_at && !(usable = add_words(self, block)))
            break;
        if (at == pattern->length || !(usable = can_fit(self, block, at)))
            break;
        bool was_full = block->length == self->format->max_length;
        if (was_full || !add_set(self, block, at)) {
            usable = self->format->cuts && (at >= pattern->word_at || !pattern->word_length);
            at += !was_full;
            break;
        }
    }
    turn_wheels(self, at);
    return usable;
}

bool audit_expansion_next(struct audit_expansion *self, struct audit_block *block)
{
    while (self->has_more)
        if (compose(self, block)) {
            block->edition = audit_new_edition();
            return true;
        }
    return false;
}
