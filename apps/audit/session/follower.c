/* A process that searches for the leader. */
#include "session/follower.h"

#include "session/signals.h"

#include <lull/wait.h>

#define TICK_NS INT64_C(100000000)
#define PROGRESS_NS INT64_C(400000000)

static int send_news(struct audit_team *team, const struct audit_crew_news *news,
                     bool with_progress)
{
    struct audit_letter letter = {0};
    int status = 0;
    for (size_t i = 0; i < news->hit_count && !status; i++) {
        letter.hit = news->hits[i];
        status = audit_team_send(team, &letter);
    }
    letter.worker_count = (uint32_t)news->worker_count;
    for (; with_progress && letter.worker < letter.worker_count && !status; letter.worker++) {
        letter.progress = news->workers[letter.worker];
        status = audit_team_send(team, &letter);
    }
    return status;
}

int audit_follow(struct audit_jobs *jobs, struct audit_crew *crew)
{
    struct audit_team *team = jobs->all->team;
    struct audit_crew_news news = {0};
    int status = 0;
    for (int64_t due = 0; !status && !news.has_ended;) {
        audit_crew_listen(crew, TICK_NS, &news);
        bool is_due = news.has_ended || lull_now() >= due;
        if (is_due)
            due = lull_now() + PROGRESS_NS;
        if (!(status = send_news(team, &news, is_due)))
            status = audit_team_obey(team, jobs->goals, jobs->stops, jobs->count);
        for (uint32_t job = 0; job < jobs->count && audit_signals_stop_asked(); job++)
            jobs->stops[job] = true;
    }
    return status;
}
