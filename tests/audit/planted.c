/* Checks any format's searchers: plants passwords in blocks of many shapes, and wants them back. */
#include "planted.h"

#include "formats/common/lookup.h"
#include "support/simd.h"
#include "unit.h"

#include <stdlib.h>

enum { MAX_PLANTS = 48, CHOICES = 69, WIDE_CHOICES = 300 };

/* In a pattern, a digit is a place with that many choices, 'l' one with 26, 'a' with 69, 'b' with
 * 300 (where the format has so many), and 'w' a unit of a word. Patterns are cut to the format's
 * length. */
static const struct layout {
    const char *pattern;
    uint32_t words;
    bool one_word_repeated;
} layouts[] = {
    {"", 1, false},
    {"a", 1, false},
    {"1", 1, false},
    {"l9", 1, false},
    {"aaa", 1, false},
    {"b2b", 1, false},
    {"aaaaaaaa", 1, false},
    {"11bbbb1111111199", 1, false},
    {"111laa", 1, false},
    {"1111aaaaaaa", 1, false},
    {"1111111111a1aaaaaa", 1, false},
    {"2357913", 1, false},
    {"1l1l1l19", 1, false},
    {"22222222222222222222", 1, false},
    {"11111111111111aaa", 1, false},
    {"la1111111111111111111111191", 1, false},
    {"11111111111111111111111111l9", 1, false},
    {"3111111111111111111111111111111111111111111111111111111111111111l19", 1, false},
    {"w", 5, false},
    {"wwwwww", 3001, false},
    {"wwwaa", 37, false},
    {"l9wwww", 101, false},
    {"2ww13", 999, false},
    {"1wwwwwwwwwwwwwwwwwwwwwwwwww", 300, false},
    {"wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww"
     "wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww9",
     33, false},
    {"wwww", 40000, true},
};

struct trial {
    const struct planted *planted;
    const struct audit_searcher *searcher;
    struct lull_device *device;
    void *state;
    const struct layout *layout;
    struct audit_block block;
    struct audit_hash hash;
    struct audit_targets targets;
    uint64_t first, count; /* the stretch of the block that is searched */
    uint8_t *reported;     /* for each candidate of it */
    struct audit_search search;
};

static uint64_t editions;

#define assert_works(call)                         \
    do {                                           \
        if ((call) < 0)                            \
            fail_msg(#call ": %s", audit_error()); \
    } while (0)

static uint64_t pick_below(uint32_t limit)
{
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (seed >> 32) * limit >> 32;
}

/* Units that every format keeps apart: no lower case, and none above 127 unless it has UTF-16. */
static const uint16_t *alphabet(const struct audit_format *format)
{
    static uint16_t units[WIDE_CHOICES + CHOICES];
    for (int i = 0; i < WIDE_CHOICES + CHOICES; i++) {
        int unit = ' ' + i % CHOICES;
        units[i] = unit < 'a' ? unit : unit + 26;
        if (format->text == AUDIT_UTF16 && (i >= CHOICES || i % 8 == 7))
            units[i] = 0xffff - 173 * i;
    }
    return units;
}

static uint32_t choices_for(char symbol, const struct audit_format *format)
{
    if (symbol == 'b' && format->text == AUDIT_UTF16)
        return WIDE_CHOICES;
    return symbol == 'w' ? 1 : symbol == 'l' ? 26 : symbol > '9' ? CHOICES : symbol - '0';
}

static void make_block(struct trial *trial)
{
    const struct audit_format *format = trial->planted->format;
    const struct layout *layout = trial->layout;
    const uint16_t *units = alphabet(format);
    struct audit_block *block = &trial->block;
    *block = (struct audit_block){.edition = ++editions, .per_word = 1, .word_count = 1};
    block->length = strnlen(layout->pattern, format->max_length);
    for (uint32_t at = 0; at < block->length; at++) {
        struct audit_place *place = &block->places[at];
        place->count = choices_for(layout->pattern[at], format);
        block->per_word *= place->count;
        if (layout->pattern[at] != 'w')
            place->units = units + pick_below(CHOICES);
        else if (!block->word_length++)
            block->word_at = at;
    }
    if (!block->word_length)
        return;
    block->word_count = layout->words;
    uint16_t *words = calloc(layout->words, block->word_length * sizeof *words);
    for (size_t i = 0; i < block->word_count * block->word_length; i++)
        words[i] = units[layout->one_word_repeated ? i % block->word_length : pick_below(CHOICES)];
    block->words = words;
}

static const uint8_t *digest_of(struct trial *trial, uint64_t index)
{
    const struct planted *planted = trial->planted;
    uint16_t units[AUDIT_MAX_LENGTH];
    audit_block_candidate(&trial->block, index, units);
    assert_works((planted->oracle ? planted->oracle : planted->format->compute)(
        &trial->hash, units, trial->block.length));
    return trial->hash.digest;
}

static int by_bytes(const void *left, const void *right, void *size)
{
    return memcmp(left, right, *(size_t *)size);
}

static void make_targets(struct trial *trial, const uint64_t *plants, size_t count, size_t decoys)
{
    size_t size = trial->hash.digest_size, distinct = 1;
    uint8_t *digests = calloc(count + decoys, size);
    for (size_t i = 0; i < count; i++)
        memcpy(digests + i * size, digest_of(trial, plants[i]), size);
    for (size_t i = count * size; i < (count + decoys) * size; i++)
        digests[i] = pick_below(256);
    qsort_r(digests, count + decoys, size, by_bytes, &size);
    for (size_t i = 1; i < count + decoys; i++)
        if (memcmp(digests + i * size, digests + (distinct - 1) * size, size) != 0)
            memmove(digests + distinct++ * size, digests + i * size, size);
    trial->targets = (struct audit_targets){.salt = trial->hash.salt,
                                            .salt_size = trial->hash.salt_size,
                                            .digests = digests,
                                            .digest_size = size,
                                            .count = distinct,
                                            .edition = ++editions};
}

static void note_report(void *context, uint64_t index)
{
    struct trial *trial = context;
    if (index - trial->search.first >= trial->search.count)
        fail_msg("'%s': candidate %ju is out of range", trial->layout->pattern, (uintmax_t)index);
    trial->reported[index - trial->first] = 1;
}

/* A batch of whole grains, as the sizer might have chosen it. */
static struct lull_batch make_batch(const struct trial *trial, const struct audit_shape *shape,
                                    struct lull_buffer **buffer)
{
    const struct lull_batch_problem *sizing = &shape->sizing;
    uint64_t items = trial->planted->batch_items ? trial->planted->batch_items : 1000;
    if (sizing->max_items && items > sizing->max_items)
        items = sizing->max_items;
    if (items < shape->items_per_grain)
        items = shape->items_per_grain;
    struct lull_batch batch = {.size = sizeof batch, .items = items};
    batch.group = sizing->min_group ? sizing->min_group : 32;
    if (sizing->item_bytes) {
        assert_works(
            audit_from_lull(lull_buffer_create(trial->device, items * sizing->item_bytes, buffer)));
        batch.buffer_count = 1;
        batch.items_per_buffer = items;
        batch.buffers = buffer;
    }
    return batch;
}

/* Searches the stretch in ranges, which also break at `cut`. */
static void search_stretch(struct trial *trial, uint64_t cut)
{
    struct audit_shape shape = {0};
    assert_works(trial->searcher->prepare(trial->state, &trial->block, &trial->targets, &shape));
    if (!shape.grain || (trial->device && !shape.items_per_grain)) {
        fail_msg("prepare gave no grain");
        return;
    }
    struct lull_buffer *buffer = NULL;
    struct lull_batch batch = {0};
    if (trial->device)
        batch = make_batch(trial, &shape, &buffer);
    for (uint64_t at = trial->first, end = at + trial->count; at < end;) {
        uint64_t stop = at < cut ? cut : end;
        if (trial->device) {
            uint64_t most = (at / shape.grain + batch.items / shape.items_per_grain) * shape.grain;
            stop = stop < most ? stop : most;
        }
        trial->search = (struct audit_search){&trial->block, &trial->targets, at,
                                              stop - at,     note_report,     .context = trial};
        struct audit_effort effort = {0};
        assert_works(trial->searcher->search(trial->state, &trial->search,
                                             trial->device ? &batch : NULL, &effort));
        assert_true(effort.computed >= stop - at);
        at = stop;
    }
    lull_buffer_destroy(buffer);
}

static void expect_report(const struct trial *trial, uint64_t index)
{
    if (index - trial->first < trial->count && !trial->reported[index - trial->first])
        fail_msg("%s, '%s', %u targets: missed candidate %ju of %ju to %ju",
                 trial->searcher->describe(trial->state), trial->layout->pattern,
                 trial->targets.count, (uintmax_t)index, (uintmax_t)trial->first,
                 (uintmax_t)(trial->first + trial->count - 1));
}

static void expect_few_false_reports(struct trial *trial)
{
    uint64_t wrong = 0;
    for (uint64_t i = 0; i < trial->count; i++)
        wrong += trial->reported[i] &&
                 !audit_targets_have(&trial->targets, digest_of(trial, trial->first + i),
                                     trial->hash.digest_size);
    if (wrong > 1 + trial->count / 10000)
        fail_msg("'%s': %ju false reports", trial->layout->pattern, (uintmax_t)wrong);
}

static void run_case(struct trial *trial, const uint64_t *plants, size_t count, size_t decoys,
                     uint64_t cut)
{
    make_targets(trial, plants, count, decoys);
    trial->reported = calloc(trial->count, 1);
    search_stretch(trial, cut);
    for (size_t i = 0; i < count; i++)
        expect_report(trial, plants[i]);
    if (trial->layout->one_word_repeated)
        for (uint64_t i = 0; i < trial->count; i++)
            expect_report(trial, trial->first + i);
    else
        expect_few_false_reports(trial);
    free(trial->reported);
    free((void *)trial->targets.digests);
}

/* Both sides of the stretch's ends, of the cut and of powers of two; then anywhere. */
static size_t choose_plants(const struct trial *trial, uint64_t cut, uint64_t *plants)
{
    uint64_t first = trial->first, size = audit_block_size(&trial->block);
    const uint64_t edges[] = {first,      first + trial->count, cut,         first + 32,
                              first + 64, first + 512,          first + 4096};
    size_t count = 0;
    for (size_t i = 0; i < 2 * sizeof edges / sizeof *edges; i++)
        if (edges[i / 2] - i % 2 < size)
            plants[count++] = edges[i / 2] - i % 2;
    while (count < MAX_PLANTS && count < trial->count / 4)
        plants[count++] = first + pick_below(trial->count);
    return count;
}

static void check_stretch(struct trial *trial, uint64_t first, uint64_t count)
{
    trial->first = first;
    trial->count = count;
    uint64_t plants[MAX_PLANTS], end = first + count;
    uint64_t cut = first + (trial->layout->one_word_repeated ? 0 : pick_below(count));
    size_t planted = choose_plants(trial, cut, plants);
    run_case(trial, plants, planted, 0, cut);
    run_case(trial, plants, planted, trial->planted->decoys, cut);
    /* Searchers have short cuts for one target, and for a few. */
    uint64_t few[] = {first, end - 1, first + pick_below(count)};
    for (size_t i = 0; i < 3; i++)
        run_case(trial, few + i, 1, 0, first);
    run_case(trial, few, 3, 0, cut);
}

static void check_layout(struct trial *trial)
{
    make_block(trial);
    uint64_t size = audit_block_size(&trial->block), most = trial->planted->candidates;
    if (size <= most) {
        check_stretch(trial, 0, size);
    } else {
        check_stretch(trial, 0, most);
        check_stretch(trial, size - most, most);
    }
    if (size > UINT32_MAX + most) {
        check_stretch(trial, UINT32_MAX - most / 2, most);
        uint64_t last_place_turns = size / trial->block.places[trial->block.length - 1].count;
        check_stretch(trial, last_place_turns - most / 2, most);
    }
    free((void *)trial->block.words);
}

static void check_searcher(const struct planted *planted, struct lull_device *device)
{
    const struct audit_format *format = planted->format;
    struct trial trial = {
        .planted = planted, .searcher = device ? format->device : format->cpu, .device = device};
    struct audit_hash parts[2];
    assert_works(format->parse(planted->hash, parts));
    trial.hash = parts[0];
    assert_works(trial.searcher->open(device, 1, &trial.state));
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        trial.layout = &layouts[i];
        if (!planted->only_pattern || !strcmp(planted->only_pattern, trial.layout->pattern))
            check_layout(&trial);
    }
    assert_true(trial.count > 0);
    trial.searcher->close(trial.state);
}

void planted_check_cpu(const struct planted *planted)
{
    static const char *const levels[] = {"base", "avx2", "avx512"};
    for (unsigned level = 0; level < 3; level++) {
        setenv("LULL_AUDIT_SIMD", levels[level], 1);
        if (audit_simd() == level)
            check_searcher(planted, NULL);
    }
    unsetenv("LULL_AUDIT_SIMD");
}

void planted_check_devices(const struct planted *planted)
{
    const char *only = getenv("LULL_TEST_DEVICE");
    struct lull_device_info info = {.size = sizeof info};
    size_t checked = 0;
    for (size_t i = 0; !lull_device_list(i, &info); i++) {
        if (only && strcmp(only, info.id) != 0)
            continue;
        print_message("on %s, %s\n", info.id, info.name);
        struct lull_device *device = NULL;
        assert_works(audit_from_lull(lull_device_open(info.id, &device)));
        check_searcher(planted, device);
        lull_device_close(device);
        checked++;
    }
    if (!checked)
        skip();
}

void planted_check_known(const struct audit_format *format)
{
    size_t checked = 0;
    for (const struct audit_known_answer *known = format->known; known->hash; known++) {
        uint16_t units[AUDIT_MAX_LENGTH];
        uint32_t length = 0;
        for (const char *at = known->password; *at && !(*at & 0x80); at++)
            units[length++] = (uint8_t)*at;
        struct audit_hash parts[2], again[2];
        assert_true(format->claims(known->hash));
        assert_works(format->parse(known->hash, parts));
        if (known->password[length] || length > format->max_length)
            continue;
        char text[AUDIT_MAX_HASH_TEXT];
        format->print(parts, text);
        assert_works(format->parse(text, again));
        memset(again->digest, 0, sizeof again->digest);
        assert_works(format->compute(again, units, length));
        assert_memory_equal(again->digest, parts->digest, parts->digest_size);
        checked++;
    }
    assert_true(checked > 0);
}
