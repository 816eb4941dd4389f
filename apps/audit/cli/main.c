/* lull-audit: picks the command, and turns its result into an exit status. */
#include "cli/commands.h"
#include "session/keeping.h"
#include "support/files.h"
#include "text/say.h"

#include <lull/wait.h>
#include <string.h>
#include <unistd.h>

/* A report goes where the user typed its name, not where the search began. */
static int enter_folder(const struct audit_session *session, struct audit_options *options)
{
    static char report[PATH_MAX];
    if (options->report && *options->report && strcmp(options->report, "-") != 0) {
        int status = audit_absolute_path(options->report, report);
        if (status)
            return status;
        options->report = report;
    }
    if (chdir(session->directory))
        return audit_fail(EIO, "cannot enter the session's folder %s: %s", session->directory,
                          strerror(errno));
    return 0;
}

static int restore(const char *name, char **arguments, size_t count, int64_t epoch_ns)
{
    struct audit_session session = {0};
    struct audit_options options;
    audit_options_init(&options);
    int status = audit_session_choose(&session, name, AUDIT_TO_RESTORE);
    if (!status)
        status = audit_options_read(&options, session.arguments, session.argument_count,
                                    AUDIT_ALL_OPTIONS);
    if (!status && !(status = audit_options_read(&options, arguments, count, AUDIT_OVERRIDES)) &&
        !(status = enter_folder(&session, &options)))
        status = options.pot ? audit_command_search(&options, &session, epoch_ns)
                             : audit_fail(EIO, "%s is damaged", session.path);
    audit_options_free(&options);
    audit_session_close(&session);
    return status;
}

static int choose_command(const struct audit_options *options, audit_command **command)
{
    const struct {
        const char *given, *name;
        audit_command *run;
    } commands[] = {
        {options->restore, "restore", NULL},
        {options->status, "status", audit_command_status},
        {options->show, "show", audit_command_show},
        {options->to_stdout, "stdout", audit_command_stdout},
        {options->test, "test", audit_command_test},
        {options->list, "list", audit_command_list},
        {options->make_charset, "make-charset", audit_command_train},
        {options->restore ? NULL : options->report, "report",
         audit_has_mode(&options->plan) ? NULL : audit_command_report},
    };
    const char *chosen = NULL;
    *command = NULL;
    for (size_t i = 0; i < AUDIT_COUNT(commands); i++) {
        if (!commands[i].given)
            continue;
        if (chosen)
            return audit_fail(EINVAL, "choose --%s or --%s, not both", chosen, commands[i].name);
        chosen = commands[i].name;
        *command = commands[i].run;
    }
    return 0;
}

static int run(struct audit_options *options, char **arguments, size_t count)
{
    static char default_pot[PATH_MAX];
    int64_t epoch_ns = lull_now();
    audit_command *command;
    int status = audit_options_read(options, arguments, count, AUDIT_ALL_OPTIONS);
    if (status || (status = choose_command(options, &command)))
        return status;
    if (options->version)
        return printf("lull-audit %s\n", lull_version()) < 0;
    if (options->help || !count) {
        audit_options_print_help();
        return count ? 0 : AUDIT_EXIT_USAGE;
    }
    if (lull_check_settings())
        return audit_fail(EINVAL, "%s", lull_error());
    if (options->restore)
        return restore(*options->restore ? options->restore : options->session, arguments, count,
                       epoch_ns);
    if (!options->pot && (!command || options->show || options->report)) {
        if ((status = audit_data_path("audit.pot", default_pot)))
            return status;
        options->pot = default_pot;
    }
    return command ? command(options) : audit_command_search(options, NULL, epoch_ns);
}

int main(int count, char **arguments)
{
    setvbuf(stderr, NULL, _IOLBF, 0);
    struct audit_options options;
    audit_options_init(&options);
    int status = run(&options, arguments + 1, (size_t)count - 1);
    audit_options_free(&options);
    if ((fflush(stdout) || ferror(stdout)) && status >= 0)
        status = audit_fail(EIO, "cannot write to standard output");
    if (status >= 0)
        return status;
    audit_say_nothing(false);
    audit_say("lull-audit: %s", audit_error());
    return status == -EINVAL ? AUDIT_EXIT_USAGE : AUDIT_EXIT_ERROR;
}
