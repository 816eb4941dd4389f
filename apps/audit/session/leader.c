/* The process that leads a search. */
#include "session/leader.h"

#include "session/signals.h"
#include "text/say.h"

#include <lull/wait.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define TICK_NS INT64_C(100000000)
#define LAST_TICK_NS INT64_C(10000000) /* while only the others are still at work */
#define CHECKPOINT_NS INT64_C(1000000000)

enum { LETTERS_AT_ONCE = 8192, BUSY_LETTERS = 256 };

struct rounds {
    struct audit_leader *leader;
    int64_t next_checkpoint, next_status;
    bool is_terminal;
    struct audit_standing starts[AUDIT_FORMAT_COUNT];
};

static int take_news(struct audit_leader *self, const struct audit_crew_news *news)
{
    int status = 0;
    for (size_t i = 0; i < news->hit_count && !status; i++)
        status = audit_results_add(&self->results[news->hits[i].job], &news->hits[i]);
    for (size_t i = 0; i < news->worker_count && !status; i++)
        status = audit_ledger_note(&self->ledger, 0, i, news->worker_count, &news->workers[i]);
    return status;
}

static int take_letter(struct audit_leader *self, const struct audit_letter *letter)
{
    uint32_t job = letter->worker_count ? letter->progress.job : letter->hit.job;
    if (letter->member >= self->ledger.member_count || job >= self->jobs->count)
        return audit_fail(EPROTO, "a letter came from no process of this search");
    if (!letter->worker_count)
        return audit_results_add(&self->results[job], &letter->hit);
    return audit_ledger_note(&self->ledger, letter->member, letter->worker, letter->worker_count,
                             &letter->progress);
}

/* Reads a bounded number, so that a flood of hits cannot hold up the checkpoints. */
static int read_letters(struct audit_leader *self, bool *has_more)
{
    struct audit_letter letter;
    int status = 0, count = 0;
    for (; count < LETTERS_AT_ONCE && !status &&
           (status = audit_team_receive(self->jobs->all->team, &letter)) > 0;
         count++)
        status = take_letter(self, &letter);
    *has_more = count >= BUSY_LETTERS;
    return status;
}

/* A lost member's mark stays where it was, so a restore does its work again. */
static int call_roll(struct audit_leader *self, bool *all_have_ended)
{
    *all_have_ended = true;
    for (size_t i = 1; i < self->ledger.member_count; i++) {
        struct audit_member *member = &self->ledger.members[i];
        bool is_gone = !audit_member_has_ended(member) &&
                       (audit_team_has_exited(self->jobs->all->team, (int)i) ||
                        (lull_now() - member->heard_ns) / 1000000000 >= AUDIT_SILENCE_S);
        bool has_more;
        int64_t heard_ns = member->heard_ns;
        int status = is_gone ? read_letters(self, &has_more) : 0;
        if (status)
            return status;
        if (is_gone && member->heard_ns == heard_ns) {
            audit_say("Error: lost process %zu of %zu", i + 1, self->ledger.member_count);
            member->is_lost = true;
        }
        *all_have_ended &= audit_member_has_ended(member);
    }
    return 0;
}

static void sum_up(struct rounds *rounds, uint32_t index, double size)
{
    struct audit_leader *self = rounds->leader;
    const struct audit_job *job = &self->jobs->all[index];
    struct audit_standing *standing = &self->session->standings[index];
    audit_ledger_sum(&self->ledger, job, size, standing);
    standing->seconds = rounds->starts[index].seconds + (double)(lull_now() - job->epoch_ns) / 1e9;
    standing->found = rounds->starts[index].found + self->results[index].found;
    standing->left = self->results[index].left;
    standing->is_complete |= !standing->left;
}

/* The pot file comes first: a session never gets past a result that could still be lost. */
static int checkpoint(struct audit_leader *self)
{
    int status = 0;
    for (uint32_t job = 0; job < self->jobs->count && !status; job++)
        status = audit_pot_sync(&self->results[job].pot);
    return status ? status : audit_session_write(self->session);
}

static void show_status(struct rounds *rounds, int64_t now)
{
    int64_t every = rounds->leader->status_every_ns;
    bool is_asked = audit_signals_status_asked(), is_due = now >= rounds->next_status;
    if (!is_asked && !is_due)
        return;
    char line[AUDIT_STATUS_SIZE];
    struct audit_standing standing = audit_session_standing(rounds->leader->session);
    audit_standing_line(&standing, line);
    if (is_asked || every)
        audit_say("%s", line);
    else if (rounds->is_terminal)
        audit_say_in_passing(line);
    if (is_due)
        rounds->next_status = now + (every ? every : CHECKPOINT_NS);
}

/* A worker's failure stops its own job, and the other formats go on. */
static void stop_jobs(struct audit_leader *self, int64_t now)
{
    const struct audit_ledger *ledger = &self->ledger;
    bool is_late = self->max_run_ns && now - self->jobs->all->epoch_ns >= self->max_run_ns;
    bool stops_all = is_late || audit_signals_stop_asked() || audit_ledger_has_lost_member(ledger);
    for (uint32_t job = 0; job < self->jobs->count; job++) {
        if (audit_ledger_has_ended(ledger, job))
            audit_jobs_retire(self->jobs, job);
        self->is_out_of_time |= is_late && !self->jobs->stops[job];
        if (stops_all || !self->results[job].left ||
            audit_ledger_count(ledger, job, AUDIT_FAILED) ||
            audit_ledger_count(ledger, job, AUDIT_STOPPED)) {
            self->jobs->stops[job] = true;
            audit_team_stop(self->jobs->all->team, job);
        }
    }
}

static int do_chores(struct rounds *rounds)
{
    struct audit_leader *self = rounds->leader;
    int64_t now = lull_now();
    bool is_due = now >= rounds->next_checkpoint;
    int status = self->jobs->tee ? audit_tee_check(self->jobs->tee) : 0;
    for (uint32_t job = 0; job < self->jobs->count && !status; job++)
        if (!(status = audit_pot_flush(&self->results[job].pot)) && is_due)
            status = audit_results_follow(&self->results[job]);
    fflush(stdout);
    show_status(rounds, now);
    if (!status && is_due) {
        status = checkpoint(self);
        rounds->next_checkpoint = lull_now() + CHECKPOINT_NS;
    }
    stop_jobs(self, now);
    return status;
}

int audit_lead(struct audit_leader *self, struct audit_crew *crew)
{
    int64_t now = lull_now();
    struct rounds rounds = {self, now + CHECKPOINT_NS,
                            now + MAX(self->status_every_ns, CHECKPOINT_NS),
                            .is_terminal = isatty(STDERR_FILENO)};
    memcpy(rounds.starts, self->session->standings, sizeof rounds.starts);
    struct audit_crew_news news = {0};
    int status = 0;
    for (bool others_ended = false, has_mail = false;
         !status && !(news.has_ended && others_ended);) {
        audit_crew_listen(crew, has_mail ? 0 : news.has_ended ? LAST_TICK_NS : TICK_NS, &news);
        if ((status = take_news(self, &news)) || (status = read_letters(self, &has_mail)) ||
            (status = call_roll(self, &others_ended)))
            break;
        for (uint32_t job = 0; job < self->jobs->count; job++)
            if (!self->jobs->all[job].is_idle)
                sum_up(&rounds, job, news.space_sizes[job]);
        status = do_chores(&rounds);
    }
    audit_say_in_passing("");
    return status ? status : checkpoint(self);
}
