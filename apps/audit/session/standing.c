/* How far a search has come, and the status line that says so. */
#include "session/standing.h"

#include "candidates/space.h"
#include "support/array.h"
#include "text/say.h"

#include <math.h>
#include <stdio.h>
#include <sys/param.h>

/* Infinite if it is not known. */
static double seconds_left(const struct audit_standing *standing)
{
    if (standing->seconds_left > 0)
        return standing->seconds_left;
    double rate = standing->candidates_per_s;
    return rate > 0 ? MAX(standing->size - standing->done, 0) / rate : INFINITY;
}

struct audit_standing audit_standing_sum(const struct audit_standing *jobs, size_t count)
{
    if (count == 1)
        return *jobs;
    struct audit_standing sum = {.is_complete = true};
    bool has_size = true;
    double hashes = 0;
    for (const struct audit_standing *job = jobs; job < jobs + count; job++) {
        sum.mark.position = MIN(sum.mark.position + job->mark.position, AUDIT_MAX_POSITION);
        sum.done += job->done;
        sum.size += job->is_complete ? job->done : job->size;
        sum.seconds = MAX(sum.seconds, job->seconds);
        sum.found += job->found;
        sum.left += job->left;
        if (job->candidates_per_s > 0)
            hashes += job->done * job->hashes_per_s / job->candidates_per_s;
        if (job->is_complete)
            continue;
        sum.is_complete = false;
        has_size &= job->size > 0;
        sum.candidates_per_s += job->candidates_per_s;
        sum.hashes_per_s += job->hashes_per_s;
        sum.seconds_left = MAX(sum.seconds_left, seconds_left(job));
    }
    if (sum.is_complete && sum.seconds > 0) { /* their rates are of different times */
        sum.candidates_per_s = sum.done / sum.seconds;
        sum.hashes_per_s = hashes / sum.seconds;
    }
    sum.size = has_size ? sum.size : 0;
    return sum;
}

static void describe_progress(const struct audit_standing *standing, char *text, size_t room)
{
    if (standing->is_complete) {
        snprintf(text, room, "DONE");
        return;
    }
    if (standing->size <= 0) {
        snprintf(text, room, "%s tried", audit_amount(standing->done).text);
        return;
    }
    double percent = MIN(100 * standing->done / standing->size, 99.99);
    double left = seconds_left(standing);
    snprintf(text, room, "%.2f%% (ETA %s)", percent,
             isfinite(left) ? audit_duration(left).text : "unknown");
}

void audit_standing_line(const struct audit_standing *standing, char line[AUDIT_STATUS_SIZE])
{
    char progress[64];
    describe_progress(standing, progress, sizeof progress);
    snprintf(line, AUDIT_STATUS_SIZE, "%ug %s %s %.12sp/s %.12sc/s %u left", standing->found,
             audit_duration(standing->seconds).text, progress,
             audit_amount(standing->candidates_per_s).text,
             audit_amount(standing->hashes_per_s).text, standing->left);
}

json_t *audit_standing_to_json(const struct audit_standing *standing)
{
    const struct audit_mark *mark = &standing->mark;
    return json_pack("{sb sI sI sI sI sI sf sf sf sf sf}", "complete", standing->is_complete,
                     "found", (json_int_t)standing->found, "left", (json_int_t)standing->left,
                     "position", (json_int_t)mark->position, "partial_end",
                     (json_int_t)mark->partial_end, "partial_salts",
                     (json_int_t)mark->partial_salts, "done", standing->done, "size",
                     standing->size, "elapsed_s", standing->seconds, "candidates_per_s",
                     standing->candidates_per_s, "hashes_per_s", standing->hashes_per_s);
}

bool audit_standing_from_json(json_t *object, struct audit_standing *standing)
{
    int is_complete;
    json_int_t found, left, position, end, salts;
    if (json_unpack(object, "{sb sI sI sI sI sI sF sF sF sF sF}", "complete", &is_complete, "found",
                    &found, "left", &left, "position", &position, "partial_end", &end,
                    "partial_salts", &salts, "done", &standing->done, "size", &standing->size,
                    "elapsed_s", &standing->seconds, "candidates_per_s",
                    &standing->candidates_per_s, "hashes_per_s", &standing->hashes_per_s))
        return false;
    standing->mark = (struct audit_mark){(uint64_t)position, (uint64_t)end, (uint32_t)salts};
    standing->found = (uint32_t)found;
    standing->left = (uint32_t)left;
    standing->is_complete = is_complete;
    const double figures[] = {standing->done, standing->size, standing->seconds,
                              standing->candidates_per_s, standing->hashes_per_s};
    for (size_t i = 0; i < AUDIT_COUNT(figures); i++)
        if (signbit(figures[i]))
            return false;
    return standing->mark.position <= AUDIT_MAX_POSITION && end >= 0 &&
           salts == standing->mark.partial_salts && found == standing->found &&
           left == standing->left;
}
