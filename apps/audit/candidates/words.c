/* Word list mode: reads the list in chunks, and gives each chunk's words grouped by length. */
#include "candidates/mode.h"
#include "support/array.h"
#include "text/lines.h"
#include "text/quote.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

/* In units, and one more for each word. The first chunks are small, so that the head of a list,
 * where the likeliest words are, is tried first. A slow format needs more words of one length to
 * keep a GPU full. Stored positions depend on these numbers. */
enum { FIRST_CHUNK = 1 << 16, CHUNK_GROWTH = 4, FAST_CHUNK = 1 << 19, SLOW_CHUNK = 1 << 22 };

struct group {
    uint16_t *units;
    size_t capacity, count;
};

struct words {
    struct audit_mode mode;
    struct audit_mode_setup setup;
    struct audit_lines *lines;
    uint32_t room; /* the most units that a word may have */
    size_t chunk_size, chunk_limit;
    uint64_t word_count;
    bool had_empty;
    struct group groups[AUDIT_MAX_LENGTH + 1];
    struct group given;
};

static int add_word(struct words *self, const uint16_t *units, uint32_t length)
{
    struct group *group = &self->groups[length];
    size_t used = group->count * length;
    if (used + length >= group->capacity &&
        audit_reserve(&group->units, &group->capacity, used + length + 1, sizeof *units))
        return -ENOMEM;
    memcpy(group->units + used, units, length * sizeof *units);
    group->count++;
    self->word_count++;
    self->chunk_size += length + 1;
    return 0;
}

static int add_fitted(struct words *self, const struct audit_word *word)
{
    const struct audit_format *format = self->setup.codec->format;
    if (word->length <= self->room)
        return add_word(self, word->units, word->length);
    if (!format->cuts) {
        self->mode.too_long++;
        return 0;
    }
    int status = add_word(self, word->units, self->room);
    /* LM hashes the second seven characters by themselves. */
    if (!status && format->text == AUDIT_OEM && !self->setup.mask->pattern.length)
        status =
            add_word(self, word->units + self->room, MIN(word->length - self->room, self->room));
    return status;
}

static int add_line(struct words *self, struct audit_line *line)
{
    const struct audit_plan *plan = self->setup.plan;
    const struct audit_codec *codec = self->setup.codec;
    self->mode.too_long += line->too_long;
    if (line->too_long || !strncmp(line->text, "#!comment", 9) || (!line->size && self->had_empty))
        return 0;
    self->had_empty |= !line->size;
    if (line->size)
        self->mode.padding += isblank((uint8_t)line->text[line->size - 1]) ? 1 : -1;
    if (plan->node.count > 1) {
        uint64_t node = (line->number - 1) % plan->node.count + 1;
        if (node < plan->node.first || node > plan->node.last)
            return 0;
    }
    struct audit_word word;
    if (!audit_codec_encode(codec, line->is_utf8 ? &audit_utf8 : &codec->input, line->text,
                            audit_unquote(line->text, line->size), &word)) {
        self->mode.unusable++;
        return 0;
    }
    int characters = (int)(word.characters + self->setup.mask->pattern.length);
    if (characters < plan->min_length || (plan->max_length >= 0 && characters > plan->max_length))
        return 0;
    return add_fitted(self, &word);
}

static int read_chunk(struct words *self)
{
    const struct audit_plan *plan = self->setup.plan;
    size_t limit = plan->keeps_order ? 1 : self->chunk_limit;
    size_t largest = self->setup.codec->format->slow ? SLOW_CHUNK : FAST_CHUNK;
    self->chunk_limit = MIN(self->chunk_limit * CHUNK_GROWTH, largest);
    int status = 0;
    struct audit_line line;
    for (self->chunk_size = 0; self->chunk_size < limit;)
        if ((status = audit_lines_next(self->lines, &line)) <= 0 ||
            (status = add_line(self, &line)))
            break;
    double progress = audit_lines_progress(self->lines);
    if (progress > 0)
        self->mode.size =
            (double)self->word_count * audit_pattern_size(&self->setup.mask->pattern) / progress;
    return status;
}

/* The largest comes first, so that a device's batch is sized on it. */
static struct group *largest_group(struct words *self)
{
    struct group *largest = self->groups;
    for (uint32_t length = 1; length <= self->room; length++)
        if (self->groups[length].count > largest->count)
            largest = &self->groups[length];
    return largest;
}

static int next_words(struct audit_mode *mode, struct audit_pattern *pattern)
{
    struct words *self = (struct words *)mode;
    if (!self->chunk_size) {
        int status = read_chunk(self);
        if (status < 0 || !self->chunk_size)
            return status;
    }
    struct group *group = largest_group(self);
    free(self->given.units);
    self->given = *group;
    *group = (struct group){0};
    *pattern = self->setup.mask->pattern;
    pattern->words = self->given.units;
    pattern->word_length = (uint32_t)(group - self->groups);
    pattern->word_count = pattern->word_length ? self->given.count : 1;
    self->chunk_size -= self->given.count * (pattern->word_length + 1);
    return 1;
}

static void close_words(struct audit_mode *mode)
{
    struct words *self = (struct words *)mode;
    for (size_t length = 0; length < AUDIT_COUNT(self->groups); length++)
        free(self->groups[length].units);
    free(self->given.units);
    audit_lines_close(self->lines);
    free(self);
}

/* The size and both ends stand for a file that may be too long to read twice. */
static uint64_t sample_file(const char *path)
{
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return 0;
    char sample[65536];
    uint64_t sum = (uint64_t)status.st_size;
    sum = audit_checksum(sum, sample, fread(sample, 1, sizeof sample, file));
    if (!fseek(file, -(long)sizeof sample, SEEK_END))
        sum = audit_checksum(sum, sample, fread(sample, 1, sizeof sample, file));
    fclose(file);
    return sum;
}

int audit_words_open(const struct audit_mode_setup *setup, struct audit_mode **mode)
{
    const struct audit_format *format = setup->codec->format;
    const struct audit_pattern *mask = &setup->mask->pattern;
    const char *path = setup->plan->wordlist;
    struct words *self = calloc(1, sizeof *self);
    if (!self)
        return audit_no_memory();
    *mode = &self->mode;
    self->mode = (struct audit_mode){.next = next_words, .close = close_words, .takes_share = true};
    self->mode.checksum = strcmp(path, "-") ? sample_file(path) : 0;
    self->setup = *setup;
    self->room = format->max_length - (format->cuts ? mask->word_at : mask->length);
    self->chunk_limit = FIRST_CHUNK;
    struct audit_source source = {path, setup->codec->input.wide, "--encoding", setup->plan->cancel,
                                  setup->plan->words_fd};
    return audit_lines_open(source, &self->lines);
}
