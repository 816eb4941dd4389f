/* A search, new or restored: sets up its parts, runs it, and says how it ended. */
#include "cli/commands.h"
#include "engine/self_test.h"
#include "session/follower.h"
#include "session/leader.h"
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
    atomic_bool stop;
    struct audit_hashes hashes;
    struct audit_codec codec;
    struct audit_space *space;
    struct audit_job job;

    struct audit_session session;
    struct audit_results results;
    struct audit_leader leader;
    struct audit_crew *crew;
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
    bool has_ranks = audit_team_size(self->job.team) > 1;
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
    const struct audit_table *table = self->job.table = self->hashes.first;
    options->plan.cancel = self->job.stop;
    if ((status = audit_codec_init(&self->codec, table->format, options->encoding,
                                   options->target_encoding)) ||
        (status = audit_space_open(&options->plan, &self->codec, &self->space)) ||
        (status = audit_self_test_plain(table->format)))
        return status;
    audit_say("Loaded %u password hash%s with %u salt%s (%s)", table->hash_count,
              audit_plural(table->hash_count, "es"), table->salt_count,
              audit_plural(table->salt_count, "s"), table->format->name);
    return audit_goal_create(table, &self->job.goal);
}

static int take_over(struct audit_session *session, const struct audit_session *restored)
{
    const char *changed = session->hashes_checksum != restored->hashes_checksum ? "hashes"
                          : session->space_checksum != restored->space_checksum
                              ? "words or statistics"
                              : NULL;
    if (changed)
        return audit_fail(ESTALE,
                          "the %s have changed since the session was saved; put them back, or "
                          "start a new search (the pot file keeps what was found)",
                          changed);
    session->standing = restored->standing;
    memcpy(session->name, restored->name, sizeof session->name);
    memcpy(session->path, restored->path, sizeof session->path);
    return 0;
}

static int open_session(struct search *self)
{
    struct audit_session *session = &self->session;
    const char *name = self->options.session;
    session->hashes_checksum = self->job.table->checksum;
    session->space_checksum = audit_space_checksum(self->space);
    session->standing.size = audit_space_size(self->space);
    session->standing.left = self->job.table->hash_count;
    if (!(session->directory = getcwd(NULL, 0)))
        return audit_fail(EIO, "cannot find the current folder: %s", strerror(errno));
    int status = audit_options_save(&self->options, session);
    if (!status && (self->restored || name))
        status = self->restored ? take_over(session, self->restored)
                                : audit_session_locate(session, name);
    if (!status)
        status = *session->path ? audit_session_lock(session) : audit_session_lock_default(session);
    self->job.start = session->standing.mark;
    return status ? status : audit_session_write(session);
}

static int open_results(struct search *self)
{
    const struct audit_options *options = &self->options;
    bool prints = !options->json && !(options->report && !*options->report);
    int status = audit_results_open(&self->results, &self->job, options->pot, prints);
    uint32_t left = self->results.left;
    if (!status && !left)
        audit_say("No password hashes left to crack; see --show");
    else if (!status && left < self->job.table->hash_count)
        audit_say("Remaining %u password hash%s", left, audit_plural(left, "es"));
    return status;
}

static int start_crew(struct search *self)
{
    struct audit_device_choice choice = {self->options.devices, self->options.threads,
                                         .needs_cpu = !self->job.table->format->device};
    audit_team_seat(self->job.team, &choice.seat, &choice.seats);
    struct audit_devices devices;
    int status = audit_devices_choose(&choice, &devices);
    return status ? status : audit_crew_start(&self->job, self->space, &devices, &self->crew);
}

static int lead(struct search *self)
{
    const struct audit_options *options = &self->options;
    struct audit_standing *standing = &self->session.standing;
    self->leader = (struct audit_leader){
        &self->job, &self->results, &self->session, (int64_t)(options->max_run_s * 1e9),
        .status_every_ns = (int64_t)(options->status_every_s * 1e9)};
    int status =
        audit_ledger_init(&self->leader.ledger, standing, (size_t)audit_team_size(self->job.team));
    if (status)
        return status;
    if (self->stop) {
        standing->is_complete = true;
        standing->left = self->results.left;
        return audit_session_write(&self->session);
    }

    if ((status = start_crew(self)) || (status = audit_lead(&self->leader, self->crew)))
        return status;
    audit_space_warn(self->space);
    if (strcmp(options->pot, "/dev/null") != 0 &&
        audit_history_add(options->pot, &options->files, self->job.table, &options->plan, standing))
        audit_say("Warning: the report will not know of this search: %s", audit_error());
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
    json_t *document = json_pack(
        "{si ss sI sI sf sf}", "format", 1, "hash_format", self->job.table->format->name, "hashes",
        (json_int_t)self->job.table->hash_count, "salts", (json_int_t)self->job.table->salt_count,
        "wall_s", (double)(lull_now() - self->job.epoch_ns) / 1e9, "cpu_s",
        (double)cpu.tv_sec + (double)cpu.tv_nsec / 1e9);
    json_object_set_new(document, "peak_bytes", json_integer(peak_bytes()));
    json_object_update_new(document, audit_standing_to_json(&self->session.standing));
    json_object_set_new(document, "workers", audit_ledger_to_json(&self->leader.ledger));
    return audit_json_print(stdout, document);
}

static int conclude(const struct search *self)
{
    const struct audit_session *session = &self->session;
    const struct audit_ledger *ledger = &self->leader.ledger;
    char line[AUDIT_STATUS_SIZE];
    audit_standing_line(&session->standing, line);
    audit_say("%s", line);
    if (self->options.json && !(self->options.report && !*self->options.report) && print_json(self))
        return -ENOMEM;
    if (session->standing.is_complete) {
        audit_say("Session completed");
        return 0;
    }
    bool has_failed = audit_ledger_is_broken(ledger) || audit_ledger_count(ledger, AUDIT_LEFT_OUT);
    audit_say("Session %s; go on with --restore%s%s",
              has_failed                    ? "failed"
              : self->leader.is_out_of_time ? "stopped (max run-time reached)"
                                            : "aborted",
              *session->name ? "=" : "", session->name);
    return has_failed ? AUDIT_EXIT_ERROR : AUDIT_EXIT_STOPPED;
}

/* Stands for all that ranks must have in common. Paths may differ from host to host. */
static uint64_t job_checksum(const struct search *self)
{
    const struct audit_plan *plan = &self->options.plan;
    const char *texts[AUDIT_CUSTOM_SETS + 5] = {lull_version(), plan->mask, self->options.node,
                                                self->codec.input.name, self->codec.target.name};
    memcpy(texts + 5, plan->custom_sets, sizeof plan->custom_sets);
    const int lengths[] = {plan->min_length, plan->max_length};
    uint64_t sum = audit_checksum(self->job.table->checksum ^ audit_space_checksum(self->space),
                                  lengths, sizeof lengths);
    for (size_t i = 0; i < AUDIT_COUNT(texts); i++)
        sum = audit_checksum(sum, texts[i] ? texts[i] : "", texts[i] ? strlen(texts[i]) + 1 : 1);
    return sum;
}

static int open_files(struct search *self)
{
    int status = open_results(self);
    if (status || (status = open_session(self)))
        return status;
    self->stop = self->session.standing.is_complete || !self->results.left;
    if (self->stop)
        audit_team_stop(self->job.team);
    return 0;
}

/* A child gives up the files that it has from its parent, and opens the word list anew. */
static int fork_children(struct search *self)
{
    int status = audit_team_fork(self->job.team, self->forks);
    if (status || !audit_team_member(self->job.team))
        return status;
    self->leads = false;
    audit_say_nothing(true);
    audit_session_forget_lock(&self->session);
    audit_pot_close(&self->results.pot);
    audit_space_close(self->space);
    self->space = NULL;
    return audit_space_open(&self->options.plan, &self->codec, &self->space);
}

static int follow(struct search *self)
{
    int status = audit_team_obey(self->job.team, self->job.goal, &self->stop);
    if (status || (status = start_crew(self)))
        return status;
    return audit_follow(&self->job, self->crew);
}

static int run(struct search *self)
{
    struct audit_job *job = &self->job;
    int status = audit_team_open(&job->team);
    if (status)
        return status;
    self->leads = !audit_team_member(job->team);
    audit_say_nothing(!self->leads);
    if ((status = load(self)) || (self->leads && (status = open_files(self))) ||
        (status = audit_team_agree(job->team, job_checksum(self), &job->start)))
        return status;
    audit_signals_catch();
    if (self->forks > 1 && !self->stop && (status = fork_children(self)))
        return status;
    if (!self->leads)
        return follow(self);
    return (status = lead(self)) ? status : conclude(self);
}

int audit_command_search(const struct audit_options *options, const struct audit_session *restored,
                         int64_t epoch_ns)
{
    struct search self = {.options = *options, .restored = restored};
    self.job = (struct audit_job){.codec = &self.codec,
                                  .fixed = {(uint32_t)options->group, (uint64_t)options->items},
                                  .epoch_ns = epoch_ns,
                                  .stop = &self.stop};
    int status = run(&self);
    audit_crew_destroy(self.crew);
    audit_team_close(self.job.team, status >= 0 && !audit_ledger_is_broken(&self.leader.ledger));
    audit_ledger_free(&self.leader.ledger);
    audit_results_close(&self.results);
    audit_session_close(&self.session);
    audit_goal_destroy(self.job.goal);
    audit_space_close(self.space);
    audit_hashes_free(&self.hashes);
    int failure = status >= 0 && self.leads && options->report ? audit_command_report(options) : 0;
    return failure ? failure : status;
}
