/* The commands that print what has been found: --show, --report and --status. */
#include "cli/commands.h"
#include "cli/files.h"
#include "report/report.h"
#include "report/show.h"
#include "session/keeping.h"
#include "support/files.h"
#include "text/json.h"
#include "text/say.h"

#include <strings.h>
#include <unistd.h>

static int load_accounts(const struct audit_options *options, struct audit_hashes *hashes)
{
    int status = audit_load_files(options, hashes);
    if (!status && access(options->pot, F_OK) && errno == ENOENT)
        audit_say("Warning: there is no pot file %s, so no password counts as found", options->pot);
    return status;
}

static int explain(const struct audit_hashes *hashes)
{
    int status = audit_hashes_explain(hashes);
    return hashes->unprotected.account_count ? 0 : status;
}

int audit_command_show(const struct audit_options *options)
{
    if (*options->show && strcasecmp(options->show, "left") != 0)
        return audit_fail(EINVAL, "write --show or --show=left");
    if (options->json)
        return audit_fail(EINVAL, "--show has no JSON; use --report --json --show-passwords");
    struct audit_hashes hashes = {.keeps_lines = true};
    int status = load_accounts(options, &hashes);
    if (!status && !(status = explain(&hashes)))
        status = audit_show(&hashes, options->pot, *options->show);
    audit_hashes_free(&hashes);
    return status;
}

static int print_report(FILE *out, const struct audit_options *options,
                        const struct audit_report *report)
{
    return (options->json ? audit_report_print_json : audit_report_print_text)(out, report);
}

static int save_report(const struct audit_options *options, const struct audit_report *report)
{
    struct audit_draft draft;
    int status = audit_draft_open(&draft, options->report);
    return status ? status : audit_draft_close(&draft, print_report(draft.file, options, report));
}

int audit_command_report(const struct audit_options *options)
{
    /* Every account belongs in the report, whichever format was searched. */
    struct audit_hashes hashes = {.loads_all = true};
    struct audit_report report = {0};
    int status = audit_check_output(options, options->report);
    if (!status && !(status = load_accounts(options, &hashes)))
        status = audit_report_build(&report, &hashes, &options->files, options->pot,
                                    options->with_passwords);
    if (!status && hashes.line_count)
        status = *options->report ? save_report(options, &report)
                                  : print_report(stdout, options, &report);
    if (!status && !hashes.first)
        status = explain(&hashes);
    audit_report_free(&report);
    audit_hashes_free(&hashes);
    return status;
}

static int print_status(const struct audit_options *options, const struct audit_session *session)
{
    bool is_running = audit_session_is_running(session);
    if (options->json) {
        json_t *document = json_pack("{si sb}", "format", 1, "running", is_running);
        json_object_update_new(document, audit_session_standing_to_json(session));
        return audit_json_print(stdout, document);
    }
    char line[AUDIT_STATUS_SIZE];
    struct audit_standing standing = audit_session_standing(session);
    audit_standing_line(&standing, line);
    printf("%s%s\n", line, standing.is_complete ? "" : is_running ? " (running)" : " (stopped)");
    return 0;
}

int audit_command_status(const struct audit_options *options)
{
    if (options->files.count)
        return audit_fail(EINVAL, "--status takes no files; did you mean --status=%s?",
                          *options->files.paths);
    struct audit_session session = {0};
    const char *name = *options->status ? options->status : options->session;
    int status = audit_session_choose(&session, name, AUDIT_LAST_SAVED);
    if (!status)
        status = print_status(options, &session);
    audit_session_close(&session);
    return status;
}
