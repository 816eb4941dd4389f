/* A search, new or restored: sets up its parts, runs it, and says how it ended. */
#include "cli/commands.h"
#include "cli/files.h"
#include "session/follower.h"
#include "session/keeping.h"
#include "session/leader.h"
#include "session/resume.h"
#include "session/signals.h"
#include "text/json.h"
#include "text/say.h"

#include <lull/wait.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct search {
    struct audit_options options;
    const struct audit_session *restored;
    int64_t epoch_ns;
    struct audit_hashes hashes;
    struct audit_team *team;
    struct audit_jobs jobs;

    struct audit_session session;
    struct audit_results results[AUDIT_FORMAT_COUNT]; /* by job */
    struct audit_leader leader;
    struct audit_crew *crew;
    bool has_lost_finds[AUDIT_FORMAT_COUNT]; /* the pot file lacks some of a restored job's */
    bool leads;
    int forks; /* 1: none */
};

static bool is_pipe(const char *path)
{
    struct stat file;
    return path && (!strcmp(path, "-") ||
                    (!stat(path, &file) && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)));
}

static int check_options(const struct audit_options *options)
{
    if (options->files.count && !audit_has_mode(&options->plan))
        return audit_fail(EINVAL, "say what to try: --mask, --wordlist or --incremental");
    for (size_t i = 0; i < options->files.count; i++) {
        const char *path = options->files.paths[i], *wordlist = options->plan.wordlist;
        if (!strcmp(path, "-") && wordlist && !strcmp(wordlist, "-"))
            return audit_fail(EINVAL, "standard input cannot give both hashes and words");
        if (options->report && is_pipe(path))
            return audit_fail(
                EINVAL,
                "a search with --report reads the hashes twice, so they cannot come from a pipe");
    }
    int status = options->report ? audit_check_output(options, options->report) : 0;
    if (status)
        return status;
    return strcmp(options->pot, "/dev/null") ? audit_check_output(options, options->pot) : 0;
}

/* Each process reads the word list for itself. */
static int check_team(struct search *self)
{
    bool has_ranks = audit_team_size(self->team) > 1;
    if (has_ranks && self->options.fork > 1 && !self->restored)
        return audit_fail(EINVAL, "choose --fork or several ranks, not both");
    self->forks = has_ranks || !self->options.fork ? 1 : self->options.fork;
    if ((has_ranks || self->forks > 1) && is_pipe(self->options.plan.wordlist))
        return audit_fail(EINVAL, "several processes cannot share a pipe of words; use a file, or "
                                  "--devices and --threads in one process");
    return 0;
}

static int load(struct search *self)
{
    struct audit_options *options = &self->options;
    int status = check_options(options);
    if (status || (status = check_team(self)) ||
        (status = audit_load_files(options, &self->hashes)) ||
        (status = audit_hashes_explain(&self->hashes)))
        return status;
    struct audit_jobs_setup setup = {&self->hashes,
                                     &options->plan,
                                     options->encoding,
                                     options->target_encoding,
                                     {.team = self->team,
                                      .fixed = {(uint32_t)options->group, (uint64_t)options->items},
                                      .epoch_ns = self->epoch_ns}};
    return audit_jobs_open(&self->jobs, &setup);
}

static int open_results(struct search *self)
{
    const struct audit_options *options = &self->options;
    bool prints = !options->json && !(options->report && !*options->report);
    uint32_t left = 0, all = 0;
    for (uint32_t i = 0; i < self->jobs.count; i++) {
        int status =
            audit_results_open(&self->results[i], &self->jobs.all[i], options->pot, prints);
        if (status)
            return status;
        left += self->results[i].left;
        all += self->jobs.all[i].table->hash_count;
    }
    if (!left)
        audit_say("No password hashes left to crack; see --show");
    else if (left < all)
        audit_say("Remaining %u password hash%s", left, audit_plural(left, "es"));
    return 0;
}

static int take_over(struct search *self)
{
    size_t others = self->restored->unfinished_others;
    audit_say("Restoring %s", self->restored->path);
    if (others)
        audit_say("Note: %zu more unfinished session%s beside it", others,
                  others == 1 ? " lies" : "s lie");
    int status = audit_session_resume(&self->session, self->restored, &self->hashes);
    return status ? status : audit_session_lock(&self->session);
}

static int open_session(struct search *self)
{
    struct audit_session *session = &self->session;
    session->job_count = self->jobs.count;
    for (uint32_t i = 0; i < self->jobs.count; i++) {
        const struct audit_job *job = &self->jobs.all[i];
        session->jobs[i] = (struct audit_saved_job){job->table->format, job->table->checksum,
                                                    audit_space_checksum(job->space)};
        session->standings[i].size = audit_space_size(job->space);
        session->standings[i].left = job->table->hash_count;
    }
    if (!(session->directory = getcwd(NULL, 0)))
        return audit_fail(EIO, "cannot find the current folder: %s", strerror(errno));
    int status = audit_options_save(&self->options, session);
    if (status || (status = self->restored ? take_over(self)
                                           : audit_session_begin(session, self->options.session)))
        return status;
    for (uint32_t i = 0; i < self->jobs.count; i++) {
        struct audit_standing *standing = &session->standings[i];
        self->has_lost_finds[i] = self->results[i].left > standing->left;
        standing->reached = standing->mark.position;
        standing->left = self->results[i].left;
        standing->is_complete |= !standing->left;
        self->jobs.all[i].start = standing->mark;
        self->jobs.all[i].is_idle = standing->is_complete;
    }
    return audit_session_write(session);
}

static bool has_work(const struct search *self)
{
    for (uint32_t i = 0; i < self->jobs.count; i++)
        if (!self->jobs.all[i].is_idle)
            return true;
    return false;
}

static int start_crew(struct search *self)
{
    struct audit_device_choice choice = {.list = self->options.devices,
                                         .threads = self->options.threads};
    audit_team_seat(self->team, &choice.seat, &choice.seats);
    return audit_crew_start(self->jobs.all, self->jobs.count, choice, &self->crew);
}

static void record(const struct search *self, struct audit_outcome outcome)
{
    const struct audit_options *options = &self->options;
    if (strcmp(options->pot, "/dev/null") != 0 &&
        audit_history_add(options->pot, &options->files, &options->plan, &outcome))
        audit_say("Warning: the report will not know of this search: %s", audit_error());
}

/* A job that ended in an earlier run is recorded too, since that run may have been killed. */
static void record_job(const struct search *self, uint32_t index)
{
    const struct audit_job *job = &self->jobs.all[index];
    const struct audit_results *results = &self->results[index];
    if (self->has_lost_finds[index])
        audit_say("Warning: the pot file lacks %s passwords that it had, so the report will not "
                  "count this search",
                  job->table->format->name);
    else if (!job->is_idle || job->start.position)
        record(self, (struct audit_outcome){job->table, self->session.standings[index],
                                            results->is_known, results->is_left_out,
                                            audit_ledger_problem(&self->leader.ledger, index)});
}

static int lead(struct search *self)
{
    const struct audit_options *options = &self->options;
    self->leader = (struct audit_leader){
        &self->jobs, self->results, &self->session, (int64_t)(options->max_run_s * 1e9),
        .status_every_ns = (int64_t)(options->status_every_s * 1e9)};
    int status = audit_ledger_init(&self->leader.ledger, (size_t)audit_team_size(self->team));
    if (!status && has_work(self) && !(status = start_crew(self)))
        status = audit_lead(&self->leader, self->crew);
    if (status)
        return status;
    for (uint32_t i = 0; i < self->jobs.count; i++) {
        audit_space_warn(self->jobs.all[i].space);
        record_job(self, i);
    }
    for (size_t i = 0; i < self->jobs.refusal_count; i++)
        record(self, (struct audit_outcome){self->jobs.refusals[i].table,
                                            .problem = self->jobs.refusals[i].cause});
    return 0;
}

/* getrusage() would count what the parent had before the exec. */
static json_int_t peak_bytes(void)
{
    json_int_t kib = 0;
    FILE *file = fopen("/proc/self/status", "re");
    for (char line[128]; file && fgets(line, sizeof line, file);)
        if (!strncmp(line, "VmHWM:", 6))
            kib = strtoll(line + 6, NULL, 10);
    if (file)
        fclose(file);
    return kib * 1024;
}

static int print_json(const struct search *self)
{
    struct timespec cpu;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
    json_int_t hashes = 0, salts = 0;
    for (uint32_t i = 0; i < self->jobs.count; i++) {
        hashes += self->jobs.all[i].table->hash_count;
        salts += self->jobs.all[i].table->salt_count;
    }
    json_t *document = json_pack("{si ss sI sI sf sf}", "format", 1, "hash_format",
                                 self->jobs.all->table->format->name, "hashes", hashes, "salts",
                                 salts, "wall_s", (double)(lull_now() - self->epoch_ns) / 1e9,
                                 "cpu_s", (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9);
    json_object_set_new(document, "peak_bytes", json_integer(peak_bytes()));
    json_object_update_new(document, audit_session_standing_to_json(&self->session));
    json_object_set_new(document, "workers",
                        audit_ledger_to_json(&self->leader.ledger, self->jobs.all));
    return audit_json_print(stdout, document);
}

static int conclude(const struct search *self)
{
    const struct audit_session *session = &self->session;
    const struct audit_ledger *ledger = &self->leader.ledger;
    struct audit_standing standing = audit_session_standing(session);
    char line[AUDIT_STATUS_SIZE];
    for (size_t i = 0; i < session->job_count && session->job_count > 1 && !standing.is_complete;
         i++) {
        audit_standing_line(&session->standings[i], line);
        audit_say("%s: %s", session->jobs[i].format->name, line);
    }
    audit_standing_line(&standing, line);
    audit_say("%s", line);
    if (self->options.json && !(self->options.report && !*self->options.report) && print_json(self))
        return -ENOMEM;
    if (standing.is_complete) {
        audit_say("Session completed");
        return 0;
    }
    bool has_failed =
        audit_ledger_is_broken(ledger) || audit_ledger_count(ledger, AUDIT_ANY_JOB, AUDIT_LEFT_OUT);
    audit_say("Session %s; go on with --restore%s%s",
              has_failed                    ? "failed"
              : self->leader.is_out_of_time ? "stopped (max run-time reached)"
                                            : "aborted",
              *session->name ? "=" : "", session->name);
    return has_failed ? AUDIT_EXIT_ERROR : AUDIT_EXIT_STOPPED;
}

/* A child gives up the files that it has from its parent, and opens the word list anew. */
static int fork_children(struct search *self)
{
    int status = audit_team_fork(self->team, self->forks);
    if (status || !audit_team_member(self->team))
        return status;
    self->leads = false;
    audit_say_nothing(true);
    audit_session_forget_lock(&self->session);
    for (uint32_t i = 0; i < self->jobs.count; i++)
        audit_pot_close(&self->results[i].pot);
    return audit_jobs_reopen(&self->jobs);
}

static int follow(struct search *self)
{
    struct audit_jobs *jobs = &self->jobs;
    int status = audit_team_obey(self->team, jobs->goals, jobs->stops, jobs->count);
    if (status || !has_work(self) || (status = start_crew(self)))
        return status;
    return audit_follow(jobs, self->crew);
}

static int run(struct search *self)
{
    int status = audit_team_open(&self->team);
    if (status)
        return status;
    self->leads = !audit_team_member(self->team);
    audit_say_nothing(!self->leads);
    if ((status = load(self)) ||
        (self->leads && ((status = open_results(self)) || (status = open_session(self)))) ||
        (status = audit_jobs_agree(&self->jobs)))
        return status;
    audit_signals_catch();
    if (self->forks > 1 && has_work(self) && (status = fork_children(self)))
        return status;
    if (!self->leads)
        return follow(self);
    return (status = lead(self)) ? status : conclude(self);
}

int audit_command_search(const struct audit_options *options, const struct audit_session *restored,
                         int64_t epoch_ns)
{
    struct search self = {.options = *options, .restored = restored, .epoch_ns = epoch_ns};
    int status = run(&self);
    audit_crew_destroy(self.crew);
    audit_team_close(self.team, status >= 0 && !audit_ledger_is_broken(&self.leader.ledger));
    audit_ledger_free(&self.leader.ledger);
    for (uint32_t i = 0; i < self.jobs.count; i++)
        audit_results_close(&self.results[i]);
    audit_session_close(&self.session);
    audit_jobs_close(&self.jobs);
    audit_hashes_free(&self.hashes);
    /* With no hash to search, the report still names the accounts, and fails in the same way. */
    bool reports = (status >= 0 || status == -ENODATA) && self.leads && options->report;
    int failure = reports ? audit_command_report(options) : 0;
    return failure ? failure : status;
}
