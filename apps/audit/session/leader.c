/* The process that leads a search. */
#include "session/leader.h"

#include "session/signals.h"
#include "text/say.h"

#include <lull/wait.h>
#include <stdio.h>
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

/* Reads a bounded number, so that a flood of hits cannot hold up the checkpoints. */
static int read_letters(struct audit_leader *self, bool *has_more)
{
    struct audit_letter letter;
    int status = 0, count = 0;
    for (; count < LETTERS_AT_ONCE && !status && audit_team_receive(self->job->team, &letter);
         count++)
        if (letter.member >= self->ledger.member_count)
            status = audit_fail(EPROTO, "a letter came from no process of this job");
        else if (letter.worker_count)
            status = audit_ledger_note(&self->ledger, letter.member, letter.worker,
                                       letter.worker_count, &letter.progress);
        else
            status = audit_results_add(self->results, &letter.hit);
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
                       (audit_team_has_exited(self->job->team, (int)i) ||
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
        audit_ledger_is_broken(&self->ledger) || audit_ledger_count(&self->ledger, AUDIT_STOPPED)) {
        *self->job->stop = true;
        audit_team_stop(self->job->team);
    }
    return status;
}

int audit_lead(struct audit_leader *self, struct audit_crew *crew)
{
    int64_t now = lull_now();
    struct rounds rounds = {self, now + CHECKPOINT_NS,
                            now + MAX(self->status_every_ns, CHECKPOINT_NS), isatty(STDERR_FILENO)};
    struct audit_crew_news news = {0};
    int status = 0;
    for (bool others_ended = false, has_mail = false;
         !status && !(news.has_ended && others_ended);) {
        audit_crew_listen(crew, has_mail ? 0 : news.has_ended ? LAST_TICK_NS : TICK_NS, &news);
        if ((status = take_news(self, &news)) || (status = read_letters(self, &has_mail)) ||
            (status = call_roll(self, &others_ended)))
            break;
        sum_up(self, news.space_size);
        status = do_chores(&rounds);
    }
    audit_say_in_passing("");
    return status ? status : checkpoint(self);
}
