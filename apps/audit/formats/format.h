/* What a hash format gives the auditor, and what the auditor gives it to search.
 *
 * Functions that can fail return 0 or a negative errno, and leave a message for audit_error(). */
#ifndef AUDIT_FORMATS_FORMAT_H
#define AUDIT_FORMATS_FORMAT_H

#include "formats/block.h"
#include "support/error.h"

#include <lull/batch.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { AUDIT_MAX_SALT = 320, AUDIT_MAX_DIGEST = 256, AUDIT_MAX_HASH_TEXT = 1200 };

/* `salt` holds all that decides the work, costs included: hashes with equal salts are searched
 * together. Its layout is the format's own, and it may lie at any alignment. */
struct audit_hash {
    uint32_t salt_size, digest_size;
    uint8_t salt[AUDIT_MAX_SALT];
    uint8_t digest[AUDIT_MAX_DIGEST];
};

/* The distinct digests that share one salt, sorted by memcmp. */
struct audit_targets {
    const uint8_t *salt;
    const uint8_t *digests;
    uint32_t salt_size, digest_size;
    uint32_t count;
    uint64_t edition; /* no two sets of digests in a process share one */
};

/* Candidates first .. first + count - 1 of a block. */
struct audit_range {
    const struct audit_block *block;
    uint64_t first, count;
};

/* Candidates first .. first + count - 1 of a block, against one salt's targets. */
struct audit_search {
    const struct audit_block *block;
    const struct audit_targets *targets;
    uint64_t first, count;
    /* Called for each candidate in the range that may match; none that matches may be left out,
     * however many there are. The auditor confirms each with `compute`. */
    void (*report)(void *context, uint64_t index);
    void *context;
    /* For sizing, where only the time counts: a searcher may do a fixed part of each hash. */
    bool rehearsal;
    /* Once set, a long search gives up with -ECANCELED, and none of it counts. May be NULL. */
    const atomic_bool *stop;
    /* Only where the format `joins`. If not NULL, the candidates are numbered from 0 through
     * these ranges, and `block` is the first one's. */
    const struct audit_range *joined;
};

/* Where the search's candidate `index` lies, and how many of `count` from there lie with it. */
static inline struct audit_range audit_search_locate(const struct audit_search *search,
                                                     uint64_t index, uint64_t count)
{
    const struct audit_range *range = search->joined;
    if (!range)
        return (struct audit_range){search->block, index, count};
    for (; index >= range->count; range++)
        index -= range->count;
    uint64_t left = range->count - index;
    return (struct audit_range){range->block, range->first + index, count < left ? count : left};
}

struct audit_effort {
    uint64_t computed;  /* hashes, those of idle lanes included */
    int64_t longest_ns; /* the longest launch, if there were several */
};

/* How a searcher would like a block cut up. */
struct audit_shape {
    uint64_t grain; /* a range wastes nothing if both its ends are multiples of this */
    /* On a device, a batch of n items holds n / items_per_grain grains. */
    uint64_t items_per_grain;
    /* Only for devices. The auditor fills in `run`, `context` and any sizes that the user
     * fixes, and keeps its sizer for as long as `kernel` and the text of `problem` stay the same.
     */
    struct lull_batch_problem sizing;
};

/* One way to search. A state belongs to one thread. */
struct audit_searcher {
    /* `device` is NULL for the CPU. `salts` is how many different salts the run has. */
    int (*open)(struct lull_device *device, size_t salts, void **state);
    void (*close)(void *state);
    /* Says which code runs, as in "AVX-512". */
    const char *(*describe)(const void *state);
    /* Comes before each run of searches with another block or other targets, so it must be quick
     * where it has little to do. May compile. */
    int (*prepare)(void *state, const struct audit_block *block,
                   const struct audit_targets *targets, struct audit_shape *shape);
    /* Searches any range of the prepared block, to its end. `batch` is NULL for the CPU; on a
     * device the range has no more grains than the batch holds. -ENOMEM and -EDOM say that this
     * salt cannot be searched, though others may. */
    int (*search)(void *state, const struct audit_search *search, const struct lull_batch *batch,
                  struct audit_effort *effort);
};

enum audit_text {
    AUDIT_BYTES, /* in the target encoding */
    AUDIT_UTF16, /* code units */
    AUDIT_OEM,   /* bytes in a DOS code page, CP850 by default, in upper case */
};

struct audit_known_answer {
    const char *hash, *password; /* the password in UTF-8 */
};

struct audit_format {
    const char *name; /* John the Ripper's, as in "NT" */
    const char *description;
    enum audit_text text;
    uint32_t max_length; /* in units */
    uint16_t unit_mask;  /* the bits of a unit that count: 0x7f for descrypt */
    bool cuts;           /* a longer password is hashed as its first max_length units */
    bool slow;           /* the salt sets the cost, so one hash may take any time */
    /* A batch on a device can take candidates of several blocks, and a rehearsal may overrun its
     * block. */
    bool joins;
    /* Whether the text is meant as this format, though it may be malformed. */
    bool (*claims)(const char *text);
    /* Reads one hash, with its tag or bare. Returns how many parts it has (LM: up to 2 halves),
     * or fails with the cause. */
    int (*parse)(const char *text, struct audit_hash parts[2]);
    /* One part, as the pot file has it. */
    void (*print)(const struct audit_hash *hash, char text[AUDIT_MAX_HASH_TEXT]);
    /* The plain implementation: fills in the digest that goes with the salt and digest_size. */
    int (*compute)(struct audit_hash *hash, const uint16_t *units, uint32_t length);
    const struct audit_known_answer *known;    /* cheap to compute; ended by a row of NULLs */
    const char *benchmark;                     /* a hash whose costs --test uses */
    const struct audit_searcher *cpu, *device; /* `device` may be NULL */
};

extern const struct audit_format audit_nt, audit_lm, audit_descrypt, audit_argon2, audit_pbkdf2,
    audit_crypt;

#endif
