/* How long each kind of work took lately, in a table of fixed size. */
#ifndef LULL_ENGINE_POLICY_HISTORY_H
#define LULL_ENGINE_POLICY_HISTORY_H

#include <stdbool.h>
#include <stdint.h>

enum { LL_HISTORY_SAMPLES = 32, LL_HISTORY_SETS = 32, LL_HISTORY_WAYS = 4, LL_MOST_DOUBT = 4 };

/* The samples are kept apart rather than averaged: one kernel often has several
 * distinct lengths, and each of them is a moment worth being awake for. */
struct ll_record {
    uint64_t key;
    uint64_t last_use;
    uint64_t count;  /* samples ever added */
    uint64_t amount; /* of work for which the samples hold; 0 if it is always the same */
    int doubt;       /* rises when the work ends before its shortest sample; widens the margin */
    int hits;        /* waits since doubt last changed */
    uint32_t long_waits; /* a bit for each recent wait: was it seen to last long enough to sleep? */
    int64_t sample[LL_HISTORY_SAMPLES];
};

struct ll_history {
    uint64_t uses;
    struct ll_record record[LL_HISTORY_SETS][LL_HISTORY_WAYS];
};

/* The record for `key`. A new one is empty, and replaces the least recently used. */
struct ll_record *ll_history_find(struct ll_history *history, uint64_t key);

void ll_record_add(struct ll_record *record, int64_t length);

/* Makes the samples hold for another amount of the same work. */
void ll_record_scale(struct ll_record *record, uint64_t amount);

/* The samples as seen by a wait that has reached the age `from`. */
struct ll_outlook {
    int64_t next; /* the shortest sample from there on */
    int ahead;    /* how many lie from there on */
    int near;     /* how many of those lie before `to` */
    int behind;
};
struct ll_outlook ll_record_outlook(const struct ll_record *record, int64_t from, int64_t to);

/* Whether nearly all recent waits for this work were too brief to sleep in. */
bool ll_record_is_mostly_brief(const struct ll_record *record);

/* Lengths that do not repeat. `earliest` is where they may begin, somewhat before the shortest. */
struct ll_scatter {
    int64_t earliest, mean, longest;
};
/* All zeros if most samples have others close by: within `share` of their length and `margin`. */
struct ll_scatter ll_record_scatter(const struct ll_record *record, double share, int64_t margin);

/* How much shorter than `length` the work may turn out, at the record's level of doubt. */
int64_t ll_record_uncertainty(const struct ll_record *record, int64_t length);

void ll_record_hit(struct ll_record *record);
void ll_record_miss(struct ll_record *record);

#endif
