/* How long each kind of work took lately, in a table of fixed size. */
#include "engine/policy/history.h"

#include "base/clock.h"
#include "base/hash.h"

enum {
    /* Doubt rises fourfold with each miss, so it falls far more slowly. */
    HITS_TO_REGAIN_TRUST = 8,
    /* By then the margin for too few samples has halved to under 2%. */
    SAMPLES_TO_TRUST = 6,
    /* After these, a kind of wait is taken for brief if no more than one in so many lasted. */
    WAITS_TO_SEE_A_HABIT = 4,
    RARELY = 16,
    /* A new length hardly ever falls this many mean gaps below the shortest. */
    GAPS_OF_MARGIN = 4,
};

struct ll_record *ll_history_find(struct ll_history *history, uint64_t key)
{
    struct ll_record *set = history->record[ll_hash(0, key) % LL_HISTORY_SETS], *found = set;
    for (int way = 0; way < LL_HISTORY_WAYS && found->key != key; way++)
        if (set[way].key == key || set[way].last_use < found->last_use)
            found = &set[way];
    if (found->key != key) {
        found->key = key;
        found->count = found->amount = 0;
        found->long_waits = 0;
        found->doubt = found->hits = 0;
    }
    found->last_use = ++history->uses;
    return found;
}

void ll_record_add(struct ll_record *record, int64_t length)
{
    record->sample[record->count++ % LL_HISTORY_SAMPLES] = length;
}

void ll_record_scale(struct ll_record *record, uint64_t amount)
{
    double ratio = record->amount ? (double)amount / (double)record->amount : 1;
    for (uint64_t i = 0; ratio != 1 && i < record->count && i < LL_HISTORY_SAMPLES; i++) {
        double scaled = (double)record->sample[i] * ratio;
        record->sample[i] = scaled < (double)LL_FOREVER ? (int64_t)scaled : LL_FOREVER;
    }
    record->amount = amount;
}

struct ll_outlook ll_record_outlook(const struct ll_record *record, int64_t from, int64_t to)
{
    struct ll_outlook outlook = {.next = LL_FOREVER};
    for (uint64_t i = 0; i < record->count && i < LL_HISTORY_SAMPLES; i++) {
        int64_t length = record->sample[i];
        if (length < from) {
            outlook.behind++;
            continue;
        }
        outlook.ahead++;
        outlook.near += length < to;
        outlook.next = ll_min(outlook.next, length);
    }
    return outlook;
}

static int samples_in(const struct ll_record *record)
{
    return (int)ll_min((int64_t)record->count, LL_HISTORY_SAMPLES);
}

bool ll_record_is_mostly_brief(const struct ll_record *record)
{
    return record->count >= WAITS_TO_SEE_A_HABIT &&
           __builtin_popcount(record->long_waits) * RARELY <= samples_in(record);
}

struct ll_scatter ll_record_scatter(const struct ll_record *record, double share, int64_t margin)
{
    int count = samples_in(record), lonely = 0;
    /* Among many samples, one neighbour may be chance. */
    int company = count > LL_HISTORY_SAMPLES / 2 ? 2 : 1;
    int64_t shortest = LL_FOREVER, mean = 0, longest = 0;
    for (int i = 0; i < count; i++) {
        int64_t length = record->sample[i], close = (int64_t)(share * (double)length) + margin;
        lonely += ll_record_outlook(record, length - close, length + close).near <= company;
        shortest = ll_min(shortest, length);
        longest = ll_max(longest, length);
        mean += length / count;
    }
    if (count < 2 || lonely * 2 <= count)
        return (struct ll_scatter){0};
    /* The next length falls below the shortest once in `count` times, by about one gap. */
    return (struct ll_scatter){shortest - (longest - shortest) / count * GAPS_OF_MARGIN, mean,
                               longest};
}

int64_t ll_record_uncertainty(const struct ll_record *record, int64_t length)
{
    static const double share[LL_MOST_DOUBT + 1] = {0, 0.005, 0.02, 0.08, 0.32};
    /* A handful of samples says little about the spread. */
    int64_t untried = record->count < SAMPLES_TO_TRUST ? length >> (record->count + 1) : 0;
    return ll_max(untried, (int64_t)((double)length * share[record->doubt]));
}

void ll_record_hit(struct ll_record *record)
{
    if (record->doubt && ++record->hits >= HITS_TO_REGAIN_TRUST) {
        record->doubt--;
        record->hits = 0;
    }
}

void ll_record_miss(struct ll_record *record)
{
    record->doubt += record->doubt < LL_MOST_DOUBT;
    record->hits = 0;
}
