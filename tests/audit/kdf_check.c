/* Checks that the Argon2 and PBKDF2 tests share. */
#include "kdf_check.h"

#include "support/simd.h"
#include "unit.h"

#include <stdlib.h>

enum { CANDIDATES = 5, PER_BUFFER = 2, BUFFERS = 3 };

struct trial {
    const struct audit_format *format;
    kdf_oracle oracle;
    const char *endless;
    struct lull_device *device;
    void *state;
    uint64_t edition;
    atomic_bool stop;
    bool rehearsal;
};

static void assert_works(int status)
{
    if (status < 0)
        fail_msg("%s", audit_error());
}

struct audit_hash kdf_parse(const struct audit_format *format, const char *text)
{
    struct audit_hash parts[2];
    assert_true(format->claims(text));
    assert_works(format->parse(text, parts));
    return parts[0];
}

void kdf_assert_printed(const struct audit_format *format, const char *text, const char *printed)
{
    char found[AUDIT_MAX_HASH_TEXT];
    struct audit_hash hash = kdf_parse(format, text);
    format->print(&hash, found);
    assert_string_equal(found, printed);
}

void kdf_assert_refused(const struct audit_format *format, const char *text, const char *cause)
{
    struct audit_hash parts[2];
    assert_true(format->claims(text));
    if (format->parse(text, parts) != -EINVAL)
        fail_msg("'%s' was not refused", text);
    assert_mentions(audit_error(), cause);
}

static void note_report(void *reported, uint64_t index)
{
    *(unsigned *)reported |= 1u << index;
}

static struct lull_batch make_batch(struct lull_device *device,
                                    const struct lull_batch_problem *sizing,
                                    struct lull_buffer **buffers)
{
    bool single = sizing->max_buffers == 1;
    struct lull_batch batch = {.size = sizeof batch,
                               .items = CANDIDATES,
                               .group = sizing->min_group,
                               .buffer_count = single ? 1 : BUFFERS,
                               .items_per_buffer = single ? CANDIDATES : PER_BUFFER,
                               .buffers = buffers};
    for (uint32_t i = 0; i < batch.buffer_count; i++)
        assert_works(audit_from_lull(
            lull_buffer_create(device, batch.items_per_buffer * sizing->item_bytes, &buffers[i])));
    return batch;
}

/* Returns a bit for each candidate reported. */
static unsigned search(struct trial *trial, const struct audit_block *block,
                       const struct audit_hash *hash)
{
    const struct audit_format *format = trial->format;
    const struct audit_searcher *searcher = trial->device ? format->device : format->cpu;
    struct audit_targets targets = {hash->salt, hash->digest,    hash->salt_size, hash->digest_size,
                                    1,          ++trial->edition};
    struct audit_shape shape = {0};
    assert_works(searcher->prepare(trial->state, block, &targets, &shape));

    struct lull_buffer *buffers[BUFFERS] = {0};
    struct lull_batch batch = {0};
    if (trial->device)
        batch = make_batch(trial->device, &shape.sizing, buffers);
    unsigned reported = 0;
    struct audit_search range = {block,     &targets,         0,           CANDIDATES, note_report,
                                 &reported, trial->rehearsal, &trial->stop};
    struct audit_effort effort;
    int status = searcher->search(trial->state, &range, trial->device ? &batch : NULL, &effort);
    if (trial->stop)
        assert_int_equal(status, -ECANCELED);
    else
        assert_works(status);
    for (uint32_t i = 0; i < batch.buffer_count; i++)
        lull_buffer_destroy(buffers[i]);
    return reported;
}

/* The password's length and its place among the candidates vary with `turn`. */
static void check_hash(struct trial *trial, struct audit_hash *hash, size_t turn)
{
    static const uint16_t choices[CANDIDATES] = {0, 'a', 0x80, 0xff, ':'};
    struct audit_block block = {.edition = ++trial->edition,
                                .length = AUDIT_MAX_LENGTH - turn * 31 % AUDIT_MAX_LENGTH,
                                .per_word = CANDIDATES,
                                .word_count = 1};
    for (uint32_t at = 0; at < block.length; at++)
        block.places[at] = (struct audit_place){choices + at % CANDIDATES, at ? 1 : CANDIDATES};
    uint16_t units[AUDIT_MAX_LENGTH];
    audit_block_candidate(&block, turn % CANDIDATES, units);

    struct audit_hash own = *hash;
    memset(own.digest, 0, sizeof own.digest);
    assert_int_equal(trial->oracle(hash, units, block.length), 0);
    assert_works(trial->format->compute(&own, units, block.length));
    char text[AUDIT_MAX_HASH_TEXT];
    trial->format->print(hash, text);
    if (memcmp(own.digest, hash->digest, hash->digest_size) != 0)
        fail_msg("computed another digest for %s", text);
    if (search(trial, &block, hash) != 1u << turn % CANDIDATES)
        fail_msg("did not report just the password of %s", text);
}

/* A search that ran to the end of this hash would outlast the test's time limit. */
static void check_cut_short(struct trial *trial)
{
    static const uint16_t choices[CANDIDATES] = {'a', 'b', 'c', 'd', 'e'};
    struct audit_block block = {.edition = ++trial->edition,
                                .length = 1,
                                .places = {{choices, CANDIDATES}},
                                .per_word = CANDIDATES,
                                .word_count = 1};
    struct audit_hash hash = kdf_parse(trial->format, trial->endless);
    trial->stop = true;
    assert_int_equal(search(trial, &block, &hash), 0);
    trial->stop = false;
    trial->rehearsal = true;
    if (trial->device)
        assert_int_equal(search(trial, &block, &hash), 0);
    trial->rehearsal = false;
}

static void check_hashes(struct trial *trial, struct audit_hash *hashes, size_t count)
{
    const struct audit_format *format = trial->format;
    const struct audit_searcher *searcher = trial->device ? format->device : format->cpu;
    assert_works(searcher->open(trial->device, count, &trial->state));
    check_cut_short(trial);
    for (size_t i = 0; i < count; i++)
        check_hash(trial, &hashes[i], i);
    searcher->close(trial->state);
}

void kdf_check_cpu(const struct audit_format *format, kdf_oracle oracle, const char *endless,
                   struct audit_hash *hashes, size_t count)
{
    static const char *const levels[] = {"base", "avx2", "avx512"};
    struct trial trial = {.format = format, .oracle = oracle, .endless = endless};
    for (unsigned level = 0; level < 3; level++) {
        setenv("LULL_AUDIT_SIMD", levels[level], 1);
        if (audit_simd() == level)
            check_hashes(&trial, hashes, count);
    }
    unsetenv("LULL_AUDIT_SIMD");
}

void kdf_check_devices(const struct audit_format *format, kdf_oracle oracle, const char *endless,
                       struct audit_hash *hashes, size_t count)
{
    const char *only = getenv("LULL_TEST_DEVICE");
    struct lull_device_info info = {.size = sizeof info};
    struct trial trial = {.format = format, .oracle = oracle, .endless = endless};
    for (size_t i = 0; !lull_device_list(i, &info); i++) {
        if (only && strcmp(only, info.id) != 0)
            continue;
        assert_works(audit_from_lull(lull_device_open(info.id, &trial.device)));
        check_hashes(&trial, hashes, count);
        lull_device_close(trial.device);
    }
    if (!trial.edition)
        skip();
}
