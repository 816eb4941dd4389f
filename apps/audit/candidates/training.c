/* Counts the characters of a word list into a file of statistics. */
#include "candidates/statistics.h"
#include "support/array.h"
#include "support/files.h"
#include "text/lines.h"
#include "text/quote.h"
#include "text/say.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { LENGTH = AUDIT_STATISTICS_LENGTH };

struct tally {
    uint32_t character;
    uint64_t total;
    uint64_t counts[LENGTH * (LENGTH + 1) / 2];
};

struct training {
    uint64_t words[LENGTH + 1], used, passed_over;
    uint16_t tally_of[AUDIT_NO_CHARACTER]; /* its index plus 1 */
    struct tally *tallies;
    size_t count, capacity;
};

static size_t cell(size_t length, size_t place)
{
    return length * (length - 1) / 2 + place;
}

static int count_character(struct training *self, uint32_t character, size_t length, size_t place)
{
    if (!self->tally_of[character]) {
        if (self->count == UINT16_MAX)
            return 0;
        if (audit_reserve(&self->tallies, &self->capacity, self->count + 1, sizeof(struct tally)))
            return -ENOMEM;
        self->tallies[self->count] = (struct tally){.character = character};
        self->tally_of[character] = (uint16_t)++self->count;
    }
    struct tally *tally = &self->tallies[self->tally_of[character] - 1];
    tally->total++;
    tally->counts[cell(length, place)]++;
    return 0;
}

static int count_line(struct training *self, struct audit_line *line,
                      const struct audit_encoding *encoding)
{
    if (!line->size || !strncmp(line->text, "#!comment", 9))
        return 0;
    uint32_t characters[LENGTH];
    size_t length = 0;
    const char *at = line->text, *end = at + audit_unquote(line->text, line->size);
    while (at < end) {
        uint32_t character = audit_encoding_read(line->is_utf8 ? &audit_utf8 : encoding, &at, end);
        if (line->too_long || length == LENGTH || character < ' ' ||
            character == AUDIT_NO_CHARACTER) {
            self->passed_over++;
            return 0;
        }
        characters[length++] = character;
    }
    self->words[length]++;
    self->used++;
    for (size_t place = 0; place < length; place++)
        if (count_character(self, characters[place], length, place))
            return -ENOMEM;
    return 0;
}

static int commonest_first(const void *left, const void *right)
{
    const struct tally *a = left, *b = right;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return a->character < b->character ? -1 : 1;
}

static json_t *length_to_json(const struct training *self, size_t length)
{
    json_t *places = json_array();
    for (size_t place = 0; place < length; place++) {
        json_t *counts = json_array();
        for (size_t i = 0; i < self->count; i++)
            json_array_append_new(
                counts, json_integer((json_int_t)self->tallies[i].counts[cell(length, place)]));
        json_array_append_new(places, counts);
    }
    return json_pack("{sI so}", "words", (json_int_t)self->words[length], "places", places);
}

static int write_counts(struct training *self, const char *wordlist, const char *path)
{
    if (!self->count)
        return audit_fail(EINVAL, "%s has no words to learn from", wordlist);
    qsort(self->tallies, self->count, sizeof *self->tallies, commonest_first);
    if (self->count > AUDIT_STATISTICS_CHARACTERS) {
        audit_say("Warning: keeping the commonest %d of %zu characters",
                  AUDIT_STATISTICS_CHARACTERS, self->count);
        self->count = AUDIT_STATISTICS_CHARACTERS;
    }
    json_t *characters = json_array(), *lengths = json_array();
    for (size_t i = 0; i < self->count; i++)
        json_array_append_new(characters, json_integer(self->tallies[i].character));
    for (size_t length = 0; length <= LENGTH; length++)
        if (self->words[length])
            json_array_append_new(lengths, length_to_json(self, length));
    json_t *root =
        json_pack("{si so so}", "format", 1, "characters", characters, "lengths", lengths);
    char *text = json_dumps(root, JSON_COMPACT);
    int status = text ? audit_replace_file(path, text, strlen(text)) : audit_no_memory();
    if (!status)
        audit_say("Learnt %zu characters from %" PRIu64 " words, and passed over %" PRIu64
                  "; use --incremental=%s",
                  self->count, self->used, self->passed_over, path);
    free(text);
    json_decref(root);
    return status;
}

int audit_statistics_train(const char *wordlist, const struct audit_encoding *encoding,
                           const char *path)
{
    struct training *self = calloc(1, sizeof *self);
    if (!self)
        return audit_no_memory();
    struct audit_lines *lines = NULL;
    struct audit_line line;
    int status = audit_lines_open(
        (struct audit_source){wordlist, encoding->wide, .option = "--encoding"}, &lines);
    while (!status && (status = audit_lines_next(lines, &line)) > 0)
        status = count_line(self, &line, encoding);
    if (!status)
        status = write_counts(self, wordlist, path);
    audit_lines_close(lines);
    free(self->tallies);
    free(self);
    return status;
}
