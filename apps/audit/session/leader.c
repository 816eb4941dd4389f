/* The process that leads a search. */
#include "session/leader.h"

#include "session/signals.h"
#include "text/say.h"

#include <lull/wait.h>
#include <stdio.h>
#include <sys/param.h>
#include <unistd.h>

#define TICK_NS INT64_C(100000000)
#define CHECKPOINT_NS INT64_C(1000000000)

struct rounds {
    struct audit_leader *leader;
    int64_t next_checkpoint, next_status;
    bool is_terminal;
};

static int take_news(struct audit_leader *self, const struct audit_crew_news *news)
{
    int status = 0;
    for (size_t i = 0; i < news->hit_count && !status; i++)
        status = audit_results_add(self->results, &news->hits[i]);
    for (size_t i = 0; i < news->worker_count && !status; i++)
        status = audit_ledger_note(&self->ledger, 0, i, news->worker_count, &news->workers[i]);
    return status;
}

static void sum_up(struct audit_leader *self, double size)
{
    struct audit_standing *standing = &self->session->standing;
    audit_ledger_sum(&self->ledger, size, standing);
    standing->seconds =
        self->ledger.start.seconds + (double)(lull_now() - self->job->epoch_ns) / 1e9;
    standing->found = self->ledger.start.found + self->results->found;
    standing->left = self->results->left;
    standing->is_complete |= !standing->left;
}

/* The pot file comes first: a session never gets past a result that could still be lost. */
static int checkpoint(struct audit_leader *self)
{
    int status = audit_pot_sync(&self->results->pot);
    return status ? status : audit_session_write(self->session);
}

static void show_status(struct rounds *rounds, int64_t now)
{
    int64_t every = rounds->leader->status_every_ns;
    bool is_asked = audit_signals_status_asked(), is_due = now >= rounds->next_status;
    if (!is_asked && !is_due)
        return;
    char line[AUDIT_STATUS_SIZE];
    audit_standing_line(&rounds->leader->session->standing, line);
    if (is_asked || every)
        audit_say("%s", line);
    else if (rounds->is_terminal)
        audit_say_in_passing(line);
    if (is_due)
        rounds->next_status = now + (every ? every : CHECKPOINT_NS);
}

static int do_chores(struct rounds *rounds)
{
    struct audit_leader *self = rounds->leader;
    int64_t now = lull_now();
    int status = audit_pot_flush(&self->results->pot);
    fflush(stdout);
    show_status(rounds, now);
    if (!status && now >= rounds->next_checkpoint) {
        if (!(status = audit_results_follow(self->results)))
            status = checkpoint(self);
        rounds->next_checkpoint = lull_now() + CHECKPOINT_NS;
    }
    if (self->max_run_ns && now - self->job->epoch_ns >= self->max_run_ns && !*self->job->stop)
        self->is_out_of_time = true;
    if (self->is_out_of_time || audit_signals_stop_asked() || !self->results->left ||
        audit_ledger_count(&self->ledger, AUDIT_FAILED))
        *self->job->stop = true;
    return status;
}

int audit_lead(struct audit_leader *self, struct audit_crew *crew)
{
    int64_t now = lull_now();
    struct rounds rounds = {self, now + CHECKPOINT_NS,
                            now + MAX(self->status_every_ns, CHECKPOINT_NS), isatty(STDERR_FILENO)};
    struct audit_crew_news news = {0};
    int status = 0;
    while (!status && !news.has_ended) {
        audit_crew_listen(crew, TICK_NS, &news);
        if ((status = take_news(self, &news)))
            break;
        sum_up(self, news.space_size);
        status = do_chores(&rounds);
    }
    audit_say_in_passing("");
    return status ? status : checkpoint(self);
}
