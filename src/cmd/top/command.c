/* `lull top`. */
#include "cmd/common/cli.h"

#include "base/sleep.h"
#include "base/text.h"
#include "cmd/common/json.h"
#include "cmd/top/proc.h"
#include "cmd/top/screen.h"
#include "cmd/top/table.h"

#include <errno.h>
#include <limits.h>
#include <lull/lull.h>
#include <sys/stat.h>
#include <unistd.h>

#define TIME_TO_START (500 * LL_MS)

enum { ONCE, JSON };
static const struct cli_option options[] = {
    [ONCE] = {"once", NULL, "print the screen once, as plain text"},
    [JSON] = {"json", NULL, "print every process and finding once, as JSON"},
    {0},
};
static const char usage[] =
    "Usage: lull top [PID | FOLDER] [OPTION...]\n\n"
    "Shows where each process of a running job waits, for whom and for how long, and names a\n"
    "deadlock or the rank that the others wait for. The PID of 'lull run' or of the launcher\n"
    "stands for the whole job, and that of a process that waits for itself. Without one, it shows\n"
    "all of your jobs on this host. A job with '--out FOLDER' on a shared file system is shown\n"
    "with all its hosts, and from any of them.\n\n"
    "Keys: q quits, s sorts, r reverses, g groups or ungroups ranks, and the arrows scroll.\n";

static json_t *process_json(const struct ll_actor *actor)
{
    const struct top_process *process = top_process_of(actor);
    json_t *object = json_pack(
        "{si so so ss ss? ss so so sf sf}", "pid", actor->pid, "rank",
        actor->rank < 0 ? json_null() : json_integer(actor->rank), "launch",
        actor->launch ? json_integer(actor->launch) : json_null(), "host", actor->host, "program",
        *process->name ? process->name : NULL, "state", top_state(actor), "cpu_s",
        process->age ? json_real(ll_seconds(process->cpu)) : json_null(), "cpu_percent",
        process->cpu_share < 0 ? json_null() : json_real(100 * process->cpu_share), "waited_s",
        ll_seconds(actor->waited), "given_back_s", ll_seconds(actor->given_back));
    json_t *others = json_array();
    for (size_t i = 1; i < actor->waits.count; i++)
        json_array_append_new(others, ll_pending_into_json(json_object(), &actor->waits.items[i]));
    ll_pending_into_json(object, actor->waits.items);
    json_object_set_new(object, "other_threads", others);
    return object;
}

static int print_json(const struct top_view *view)
{
    json_t *processes = json_array();
    LL_EACH (actor, view->actors)
        if (top_process_of(*actor)->is_shown)
            json_array_append_new(processes, process_json(*actor));
    return cli_json_print(json_pack("{si so so}", "format", 1, "processes", processes, "findings",
                                    ll_findings_json(&view->findings)));
}

static int print_text(const struct top_view *view)
{
    top_lines parts[] = {top_prose(view, 0), top_table(view, (struct top_layout){0})};
    for (size_t i = 0; i < LL_COUNT(parts); i++) {
        LL_EACH (line, parts[i])
            printf("%s%s\n", i && line == parts[i].items ? "\n" : "", line->text);
        top_lines_free(&parts[i]);
    }
    return 0;
}

static bool has_processes(const struct top_subject *subject)
{
    struct top_view view = top_look(subject, NULL);
    bool any = view.actors.count;
    top_view_free(&view);
    return any;
}

static int choose(const struct cli_parser *parser, const char *name, struct top_subject *subject)
{
    int64_t pid;
    struct stat folder;
    if (!ll_parse_integer(name, 1, INT_MAX, &pid)) {
        if (stat(name, &folder) || !S_ISDIR(folder.st_mode))
            cli_bad_usage(parser, "'%.60s' is neither a process id nor a folder", name);
        subject->folder = name;
        return access(name, R_OK | X_OK) ? cli_error(CLI_FAILED, "cannot read %s: %m", name) : 0;
    }
    /* As in `lull run -- ./app & lull top $!`, it may not have made its job yet. */
    int status;
    while ((status = ll_target_open(&subject->target, (int)pid)) == -ENOENT &&
           top_proc_read((int)pid).state && top_proc_read((int)pid).age < TIME_TO_START)
        ll_sleep_until(LL_SLEEP_AUTO, ll_now() + 10 * LL_MS);
    if (status != -ENOENT)
        return status ? cli_error(CLI_FAILED, "%s", lull_error()) : 0;
    subject->ancestor = (int)pid;
    return has_processes(subject)
               ? 0
               : cli_error(CLI_FAILED, "process %d is not running under Lull", (int)pid);
}

int cli_top(char **args)
{
    struct cli_parser parser = {.command = "top", .usage = usage, .options = options, .args = args};
    const char *name = NULL;
    bool once = !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO), json = false;
    for (int index; (index = cli_next(&parser)) != CLI_END;) {
        if (index == CLI_OPERAND && name)
            cli_bad_usage(&parser, "give one process id or folder at most");
        if (index == CLI_OPERAND)
            name = *parser.args++;
        once |= index != CLI_OPERAND;
        json |= index == JSON;
    }
    struct top_subject subject = {0};
    int status = name ? choose(&parser, name, &subject) : 0;
    if (status || (!once && !top_screen(&subject)))
        return status;
    if (!once)
        cli_error(0, "printing once, since there can be no live screen: %s", lull_error());
    struct top_view view = top_look(&subject, NULL);
    status = json ? print_json(&view) : print_text(&view);
    top_view_free(&view);
    return status;
}
