/* Keeping the calls from which a report tells who waited for whom: see profile_format.h. */
#include "hook/record/parts.h"

#include <errno.h>

/* A run of polls is taken for a wait if this share of it is spent inside them. */
enum { POLLING_SHARE = 3 };
/* The poll that ends a run is seldom timed, and comes within about this long of the last that is.
 */
#define UNTIMED_POLLING (100 * LL_US)

static bool is_due(struct recorder_marks *marks, const struct profile_moment *moment,
                   int64_t origin, unsigned shift)
{
    int64_t instant = (origin + moment->end) >> shift;
    bool due = instant != marks->any;
    marks->any = instant;
    if (moment->kind >= PROFILE_AWAITS_GROUP) {
        int64_t *mark = &marks->group[(moment->who >> 10) % LL_COUNT(marks->group)];
        due |= instant != *mark;
        *mark = instant;
    }
    return due;
}

static void thin_out(struct recorder *recorder, int64_t origin)
{
    struct profile_moments *all = recorder->moments;
    while (all->count > PROFILE_MOMENT_COUNT / 4 * 3) {
        uint32_t kept = 0;
        all->shift++;
        recorder->marks = (struct recorder_marks){0};
        for (uint32_t i = 0; i < all->count; i++)
            if (is_due(&recorder->marks, &all->moment[i], origin, all->shift))
                all->moment[kept++] = all->moment[i];
        all->count = kept;
    }
}

__attribute__((noinline)) static void start(struct recorder *recorder)
{
    int saved = errno;
    struct ll_profile_array array = {.kind = PROFILE_MOMENTS};
    if ((recorder->moments = ll_profile_append(&array, sizeof *recorder->moments)))
        recorder->moments->shift = PROFILE_FIRST_SHIFT;
    errno = saved;
}

static void offer(struct recorder *recorder, const struct profile_moment *moment)
{
    if (!recorder->moments)
        start(recorder);
    struct profile_moments *all = recorder->moments;
    int64_t origin = recorder_header()->start_realtime;
    if (!all || !is_due(&recorder->marks, moment, origin, all->shift))
        return;
    all->moment[all->count] = *moment;
    if (++all->count == PROFILE_MOMENT_COUNT)
        thin_out(recorder, origin);
}

void moments_add(struct recorder *recorder, const struct record *record, uint32_t site)
{
    struct profile_moment *run = &recorder->polls.run;
    struct profile_moment moment = {record->start, record->end, record->who, site, record->awaits};
    if (run->site && (!record->empty || site != run->site)) {
        run->end =
            site == run->site ? record->end : ll_min(run->end + UNTIMED_POLLING, record->start);
        if (recorder->polls.inside * POLLING_SHARE > run->end - run->start)
            offer(recorder, run);
        run->site = 0;
    }
    if (record->class != PROFILE_POLL) {
        offer(recorder, &moment);
    } else if (record->empty) {
        if (!run->site) {
            *run = moment;
            recorder->polls.inside = 0;
        }
        run->end = record->end;
        recorder->polls.inside += (record->end - record->start) * (1 + record->stands_for);
    }
}
