/* Checks a format against its known answers. */
#include "engine/self_test.h"

#include "candidates/pattern.h"

#include <string.h>
#include <sys/param.h>

struct answer {
    struct audit_hash parts[2];
    struct audit_word word;
};

static int wrong(const struct audit_format *format, const struct audit_known_answer *known,
                 const char *who)
{
    return audit_fail(EBADMSG, "%s failed its self-test: %s misses the known answer to %s",
                      format->name, who, known->hash);
}

/* Of a hash in two parts, the first is checked. */
static int read_answer(const struct audit_format *format, const struct audit_known_answer *known,
                       struct answer *answer)
{
    struct audit_codec codec;
    int status = audit_codec_init(&codec, format, NULL, NULL);
    if (status)
        return status;
    if (format->parse(known->hash, answer->parts) < 1 ||
        !audit_codec_encode(&codec, &audit_utf8, known->password, strlen(known->password),
                            &answer->word))
        return wrong(format, known, "the parser");
    answer->word.length = MIN(answer->word.length, format->max_length);
    return 0;
}

int audit_self_test_plain(const struct audit_format *format)
{
    for (const struct audit_known_answer *known = format->known; known->hash; known++) {
        struct answer answer;
        int status = read_answer(format, known, &answer);
        if (status)
            return status;
        struct audit_hash hash = answer.parts[0];
        memset(hash.digest, 0, sizeof hash.digest);
        if ((status = format->compute(&hash, answer.word.units, answer.word.length)))
            return status;
        if (memcmp(hash.digest, answer.parts[0].digest, hash.digest_size) != 0)
            return wrong(format, known, "the plain code");
    }
    return 0;
}

static void note_hit(void *hits, uint64_t index)
{
    *(unsigned *)hits |= 1u << MIN(index, 2);
}

/* The answer is the second of two candidates. */
static int search_for(struct audit_runner *runner, const struct answer *answer, bool *found)
{
    const struct audit_hash *hash = answer->parts;
    const struct audit_word *word = &answer->word;
    uint16_t front[2] = {word->units[0] == 'A' ? 'B' : 'A', word->units[0]};
    struct audit_block block = {
        audit_new_edition(), word->length, {{front, 2}}, .per_word = 2, .word_count = 1};
    for (uint32_t at = 1; at < word->length; at++)
        block.places[at] = (struct audit_place){&word->units[at], 1};
    struct audit_targets targets = {
        hash->salt, hash->digest, hash->salt_size, hash->digest_size, 1, audit_new_edition()};
    unsigned hits = 0;
    struct audit_search search = {&block, &targets, .count = 2, .report = note_hit,
                                  .context = &hits};
    int status = 0;
    while (search.count && !status)
        status = audit_runner_step(runner, &search, 0);
    *found = hits & 2;
    return status;
}

int audit_self_test(const struct audit_format *format, struct audit_runner *runner)
{
    for (const struct audit_known_answer *known = format->known; known->hash; known++) {
        if (!*known->password)
            continue;
        struct answer answer;
        bool found;
        int status = read_answer(format, known, &answer);
        if (status || (status = search_for(runner, &answer, &found)))
            return status;
        if (!found)
            return wrong(format, known, runner->name);
        if (runner->device)
            break;
    }
    runner->tally = (struct audit_tally){0};
    return 0;
}
