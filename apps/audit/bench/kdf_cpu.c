/* Times one thread of the auditor's Argon2 and PBKDF2 searchers beside libargon2 and OpenSSL.
 *
 * The two sides take turns on the same candidates. The library's last digest is the searcher's
 * target, so a searcher that skips work or gets it wrong fails the run. */
#include "argon2_oracle.h"
#include "pbkdf2_oracle.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TURNS = 7 };

#define ARGON2_TAIL "$YmVuY2htYXJr$AAAAAAAAAAAAAAAAAAAAAA"

static const struct contest {
    const char *name, *peer;
    const struct audit_format *format;
    int (*oracle)(struct audit_hash *hash, const uint16_t *units, uint32_t length);
    const char *hash;
    uint64_t candidates; /* in one turn */
} contests[] = {
    {"Argon2id, 16 MiB, t=3", "libargon2", &audit_argon2, argon2_oracle,
     "$argon2id$v=19$m=16384,t=3,p=1" ARGON2_TAIL, 4},
    {"Argon2id, 64 MiB, t=3", "libargon2", &audit_argon2, argon2_oracle,
     "$argon2id$v=19$m=65536,t=3,p=1" ARGON2_TAIL, 2},
    {"PBKDF2, 1,000 rounds", "OpenSSL", &audit_pbkdf2, pbkdf2_oracle,
     "$pbkdf2-hmac-sha512$1000.73616c74.00000000000000000000000000000000", 128},
};

static void must(int status)
{
    if (status < 0) {
        fprintf(stderr, "audit-cpu: %s\n", audit_error());
        exit(1);
    }
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static double peer_rate(const struct contest *contest, const struct audit_block *block,
                        struct audit_hash *hash)
{
    double start = seconds();
    for (uint64_t i = 0; i < contest->candidates; i++) {
        uint16_t units[AUDIT_MAX_LENGTH];
        audit_block_candidate(block, i, units);
        if (contest->oracle(hash, units, block->length) != 0)
            must(audit_fail(EIO, "%s failed", contest->peer));
    }
    return (double)contest->candidates / (seconds() - start);
}

static void note_report(void *found, uint64_t index)
{
    *(uint64_t *)found = index;
}

static double own_rate(const struct contest *contest, void *state, const struct audit_block *block,
                       const struct audit_hash *hash)
{
    static uint64_t edition;
    struct audit_targets targets = {hash->salt, hash->digest, hash->salt_size, hash->digest_size,
                                    1,          ++edition};
    uint64_t found = UINT64_MAX;
    struct audit_search search = {block,       &targets,         0, contest->candidates,
                                  note_report, .context = &found};
    struct audit_shape shape;
    struct audit_effort effort;

    double start = seconds();
    must(contest->format->cpu->prepare(state, block, &targets, &shape));
    must(contest->format->cpu->search(state, &search, NULL, &effort));
    double rate = (double)contest->candidates / (seconds() - start);
    if (found != contest->candidates - 1)
        must(audit_fail(EIO, "%s: the planted password was not found", contest->name));
    return rate;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double rates[TURNS])
{
    qsort(rates, TURNS, sizeof *rates, by_value);
    return rates[TURNS / 2];
}

static void run(const struct contest *contest, const struct audit_block *block)
{
    struct audit_hash hash[2];
    void *state;
    double own[TURNS], peer[TURNS];
    must(contest->format->parse(contest->hash, hash));
    must(contest->format->cpu->open(NULL, 1, &state));
    for (int turn = 0; turn < TURNS; turn++) {
        peer[turn] = peer_rate(contest, block, hash);
        own[turn] = own_rate(contest, state, block, hash);
    }
    printf("%-22s  lull-audit (%s) %7.1f/s  %-9s %7.1f/s  %.2f times\n", contest->name,
           contest->format->cpu->describe(state), median(own), contest->peer, median(peer),
           median(own) / median(peer));
    contest->format->cpu->close(state);
}

int main(void)
{
    static const uint16_t digits[] = {'0', '1', '2', '3', '4', '5', '6', '7', '8', '9'};
    struct audit_block block = {.edition = 1, .per_word = 1, .word_count = 1};
    for (; block.length < 8; block.length++, block.per_word *= 10)
        block.places[block.length] = (struct audit_place){digits, 10};
    for (size_t i = 0; i < sizeof contests / sizeof *contests; i++)
        run(&contests[i], &block);
    return 0;
}
