/* A search's trials as one record in the cache of results: a header, then each trial's evidence
 * and point. A change to this layout needs a new number in KIND. */
#include "lib/tune/tuning.h"

#include "base/error.h"
#include "base/hash.h"

#include <lull/cache.h>
#include <stdlib.h>
#include <string.h>

#define KIND "tune 1"

struct header {
    uint64_t count;
    int64_t winner; /* the index of the race's winner, or -1 */
    int64_t spent_ns;
};

_Static_assert(sizeof(struct ll_evidence) == 432, "the stored layout has changed");

static struct lull_cache_key key_of(const struct lull_tuning *tuning)
{
    return (struct lull_cache_key){
        .size = sizeof(struct lull_cache_key),
        .kind = KIND,
        .kernel = ll_hash(ll_space_identity(tuning->space), tuning->options.seed),
        .problem = tuning->options.key,
    };
}

static size_t trial_bytes(const struct lull_tuning *tuning)
{
    return sizeof(struct ll_evidence) + tuning->space->width * sizeof(double);
}

static bool restore_trial(struct lull_tuning *tuning, const char *bytes)
{
    struct ll_evidence evidence;
    double point[LULL_TUNE_MAX_PARAMETERS];
    uint16_t places[LULL_TUNE_MAX_PARAMETERS];
    memcpy(&evidence, bytes, sizeof evidence);
    memcpy(point, bytes + sizeof evidence, tuning->space->width * sizeof *point);
    evidence.reason[sizeof evidence.reason - 1] = '\0';
    return evidence.outcome <= LULL_WRONG_OUTPUT &&
           evidence.sample_count <= LULL_TUNE_MAX_SAMPLES &&
           (evidence.sample_count || evidence.outcome != LULL_MEASURED) &&
           ll_space_places(tuning->space, point, places) &&
           ll_space_allows(tuning->space, places) && !ll_tuning_add(tuning, point, &evidence);
}

static bool restore(struct lull_tuning *tuning, const char *record, size_t size)
{
    struct header header;
    if (size < sizeof header)
        return false;
    memcpy(&header, record, sizeof header);
    if (header.count > LULL_TUNE_MAX_EVALUATIONS || header.winner >= (int64_t)header.count ||
        size != sizeof header + header.count * trial_bytes(tuning))
        return false;
    for (size_t i = 0; i < header.count; i++)
        if (!restore_trial(tuning, record + sizeof header + i * trial_bytes(tuning)))
            return false;
    tuning->spent_ns = header.spent_ns;
    tuning->raced = header.winner >= 0;
    if (tuning->raced)
        tuning->best = tuning->trials[header.winner];
    return true;
}

void ll_journal_load(struct lull_tuning *tuning)
{
    void *record;
    size_t size;
    if (!tuning->options.key)
        return;
    struct lull_cache_key key = key_of(tuning);
    if (lull_cache_get(&key, &record, &size))
        return;
    if (!restore(tuning, record, size))
        ll_tuning_clear(tuning);
    free(record);
}

static int save(const struct lull_tuning *tuning)
{
    struct header header = {tuning->info.evaluations, -1, tuning->spent_ns};
    size_t size = sizeof header + header.count * trial_bytes(tuning);
    char *record = malloc(size);
    if (!record)
        return ll_fail(ENOMEM, "no memory for %zu bytes", size);
    for (size_t i = 0; i < header.count; i++) {
        const struct ll_trial *trial = tuning->trials[i];
        char *at = record + sizeof header + i * trial_bytes(tuning);
        memcpy(at, &trial->evidence, sizeof trial->evidence);
        memcpy(at + sizeof trial->evidence, trial->point, tuning->space->width * sizeof(double));
        if (tuning->raced && trial == tuning->best)
            header.winner = (int64_t)i;
    }
    memcpy(record, &header, sizeof header);
    struct lull_cache_key key = key_of(tuning);
    int status = lull_cache_put(&key, record, size);
    free(record);
    return status;
}

void ll_journal_save(struct lull_tuning *tuning)
{
    if (!tuning->options.key || !tuning->info.evaluations)
        return;
    tuning->unstored.status = 0;
    ll_keep(&tuning->unstored, save(tuning));
}
