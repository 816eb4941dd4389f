/* The command line, in John the Ripper's spelling. */
#include "cli/options.h"

#include "engine/devices.h"
#include "team/team.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum kind { FLAG, TEXT, OPTIONAL, LENGTH, COUNT, SECONDS };

/* What a session does with an option. */
enum keeping { FORGETS, DEFINES, REMEMBERS };

struct option {
    const char *name, *value;
    enum kind kind;
    enum keeping keeping;
    size_t offset;
    int most;
    const char *help; /* NULL: not listed */
};

#define AT(field) offsetof(struct audit_options, field)
#define SET(digit, help)                                                       \
    {                                                                          \
#digit, "SET", TEXT, DEFINES, AT(plan.custom_sets[digit - 1]), 0, help \
    }

static const struct option table[] = {
    {"mask", "MASK", TEXT, DEFINES, AT(plan.mask), 0,
     "?l ?u ?d ?s ?a ?h ?H ?b, [a-f], \\xHH, ?1; ?w for a word"},
    SET(1, "the characters of ?1; likewise up to -9"),
    SET(2, NULL),
    SET(3, NULL),
    SET(4, NULL),
    SET(5, NULL),
    SET(6, NULL),
    SET(7, NULL),
    SET(8, NULL),
    SET(9, NULL),
    {"wordlist", "FILE", TEXT, DEFINES, AT(plan.wordlist), 0, "try each line of a file"},
    {"stdin", NULL, FLAG, FORGETS, AT(from_stdin), 0, "or of standard input"},
    {"incremental", "NAME|FILE", OPTIONAL, DEFINES, AT(plan.incremental), 0,
     "try all strings, likeliest first"},
    {"min-length", "N", LENGTH, DEFINES, AT(plan.min_length), INT_MAX, "in characters"},
    {"max-length", "N", LENGTH, DEFINES, AT(plan.max_length), INT_MAX, "in characters"},
    {"node", "MIN[-MAX]/TOTAL", TEXT, DEFINES, AT(node), 0, "take one share of the candidates"},
    {"format", "NAME", TEXT, DEFINES, AT(format), 0, "search only this one; by default, all"},
    {"encoding", "NAME", TEXT, DEFINES, AT(encoding), 0, "of the word list; by default UTF-8"},
    {"hash-encoding", "NAME", TEXT, REMEMBERS, AT(hash_encoding), 0, "of the hash files; likewise"},
    {"target-encoding", "NAME", TEXT, DEFINES, AT(target_encoding), 0,
     "in which the passwords were hashed"},
    {"devices", "LIST", TEXT, REMEMBERS, AT(devices), 0,
     "cpu, cuda:N, opencl:N; by default a GPU, else cpu"},
    {"threads", "N", COUNT, REMEMBERS, AT(threads), AUDIT_MAX_WORKERS, "on the CPU"},
    {"fork", "N", COUNT, REMEMBERS, AT(fork), AUDIT_MAX_FORKS, "search in N processes"},
    {"lws", "N", COUNT, REMEMBERS, AT(group), INT_MAX, "fix the items in a device's group"},
    {"gws", "N", COUNT, REMEMBERS, AT(items), INT_MAX, "fix the items in a launch"},
    {"max-run-time", "SECONDS", SECONDS, FORGETS, AT(max_run_s), 0, "then save and stop"},
    {"progress-every", "SECONDS", SECONDS, FORGETS, AT(status_every_s), 0, "print the status"},
    {"pot", "FILE", TEXT, DEFINES, AT(pot), 0, "where found passwords are kept"},
    {"session", "NAME", TEXT, FORGETS, AT(session), 0, "save progress in NAME.rec"},
    {"restore", "NAME", OPTIONAL, FORGETS, AT(restore), 0, "go on with a session"},
    {"status", "NAME", OPTIONAL, FORGETS, AT(status), 0, "print a session's status"},
    {"show", "left", OPTIONAL, FORGETS, AT(show), 0, "print found passwords, or the hashes left"},
    {"report", "FILE", OPTIONAL, FORGETS, AT(report), 0, "write the audit report"},
    {"show-passwords", NULL, FLAG, FORGETS, AT(with_passwords), 0, "put the passwords in it"},
    {"stdout", NULL, FLAG, FORGETS, AT(to_stdout), 0, "print the candidates"},
    {"make-charset", "FILE", TEXT, FORGETS, AT(make_charset), 0,
     "learn statistics for --incremental from --wordlist"},
    {"test", "SECONDS", OPTIONAL, FORGETS, AT(test), 0, "check and time the formats"},
    {"list", "WHAT", TEXT, FORGETS, AT(list), 0, "formats, format-details, devices or inc-modes"},
    {"json", NULL, FLAG, FORGETS, AT(json), 0, "for a search, --status, --report and --test"},
    {"help", NULL, FLAG, FORGETS, AT(help), 0, "print this help"},
    {"version", NULL, FLAG, FORGETS, AT(version), 0, "print the version"},
};

static const char *const aliases[][2] = {
    {"w", "wordlist"}, {"i", "incremental"},           {"f", "format"}, {"h", "help"},
    {"pipe", "stdin"}, {"input-encoding", "encoding"}, {"sh", "show"},  {"sho", "show"},
};

void audit_options_init(struct audit_options *options)
{
    *options = (struct audit_options){.plan = {.min_length = -1, .max_length = -1}};
}

void audit_options_free(struct audit_options *options)
{
    free(options->files.paths);
}

/* As in John the Ripper, any start of a name will do if only one name has it. */
static int find_option(const char *name, size_t size, const struct option **option)
{
    for (size_t i = 0; i < AUDIT_COUNT(aliases); i++)
        if (strlen(aliases[i][0]) == size && !strncmp(name, aliases[i][0], size))
            size = strlen(name = aliases[i][1]);
    const struct option *other = *option = NULL;
    for (const struct option *row = table; row < table + AUDIT_COUNT(table); row++) {
        if (!size || strncmp(row->name, name, size) != 0)
            continue;
        other = *option;
        *option = row;
        if (!row->name[size])
            return 0;
    }
    if (other)
        return audit_fail(EINVAL, "--%.*s could be --%s or --%s", (int)size, name, other->name,
                          (*option)->name);
    return *option ? 0 : audit_fail(EINVAL, "unknown option --%.*s; see --help", (int)size, name);
}

bool audit_read_seconds(const char *text, double *seconds)
{
    char *unit;
    *seconds = strtod(text, &unit);
    *seconds *= *unit == 'h' ? 3600 : *unit == 'm' ? 60 : 1;
    return unit > text && *seconds >= 0 && *seconds < 1e9 &&
           (!*unit || (strchr("smh", *unit) && !unit[1]));
}

/* Returns where the number ends, or NULL. */
static const char *read_number(const char *text, long least, long most, int *number)
{
    char *end;
    long value = strtol(text, &end, 10);
    *number = (int)value;
    return isdigit((unsigned char)*text) && value >= least && value <= most ? end : NULL;
}

static int set_value(struct audit_options *options, const struct option *option, const char *value)
{
    void *field = (char *)options + option->offset;
    if (option->kind == SECONDS)
        return audit_read_seconds(value, field)
                   ? 0
                   : audit_fail(EINVAL, "--%s needs a time, such as 90 or 5m", option->name);
    if (option->kind == LENGTH || option->kind == COUNT) {
        int least = option->kind == COUNT;
        const char *end = read_number(value, least, option->most, field);
        return end && !*end ? 0
                            : audit_fail(EINVAL, "--%s needs a whole number from %d to %d",
                                         option->name, least, option->most);
    }
    *(const char **)field = value;
    return 0;
}

/* Returns how many arguments it took. `next` is NULL after the last. */
static int read_option(struct audit_options *options, const char *text, const char *next,
                       enum audit_reading reading)
{
    text += text[1] == '-' ? 2 : 1;
    size_t size = strcspn(text, "=:");
    const struct option *option;
    if (find_option(text, size, &option))
        return -EINVAL;
    bool needs_value = option->kind != FLAG && option->kind != OPTIONAL;
    bool takes_next = needs_value && !text[size] && next && (*next != '-' || !next[1]);
    const char *value = takes_next ? next : text + size + (text[size] != 0);
    /* Version 1 sessions do not say that a word list is in UTF-16, and that moves no position. */
    bool completes =
        option->offset == AT(encoding) && !options->encoding && audit_encoding_is_wide(value);
    if (reading == AUDIT_OVERRIDES && option->keeping == DEFINES && !completes)
        return audit_fail(EINVAL, "a restored search cannot change --%s", option->name);
    if (needs_value && !*value)
        return audit_fail(EINVAL, "--%s needs a value: --%s=%s", option->name, option->name,
                          option->value);
    if (option->kind == FLAG && *value)
        return audit_fail(EINVAL, "--%s takes no value", option->name);
    return set_value(options, option, value) ? -EINVAL : 1 + takes_next;
}

static int add_file(struct audit_options *options, const char *path, enum audit_reading reading)
{
    struct audit_files *files = &options->files;
    if (reading == AUDIT_OVERRIDES)
        return audit_fail(EINVAL, "--restore takes no files; did you mean --restore=%s?", path);
    if (audit_reserve(&files->paths, &options->file_capacity, files->count + 1, sizeof path))
        return -ENOMEM;
    files->paths[files->count++] = path;
    return 1;
}

static int read_node(struct audit_options *options)
{
    int first = 0, last = 0, count = 0;
    const char *at = read_number(options->node, 1, INT_MAX, &first);
    last = first;
    if (at && *at == '-')
        at = read_number(at + 1, first, INT_MAX, &last);
    at = at && *at == '/' ? read_number(at + 1, last, INT_MAX, &count) : NULL;
    if (!at || *at)
        return audit_fail(EINVAL, "--node needs a share such as 2/8 or 1-4/8, counted from 1");
    options->plan.node.first = (uint32_t)first;
    options->plan.node.last = (uint32_t)last;
    options->plan.node.count = (uint32_t)count;
    return 0;
}

static int settle(struct audit_options *options)
{
    struct audit_plan *plan = &options->plan;
    if (options->from_stdin && plan->wordlist && strcmp(plan->wordlist, "-") != 0)
        return audit_fail(EINVAL, "choose --stdin or --wordlist, not both");
    if (options->from_stdin)
        plan->wordlist = "-";
    if (plan->wordlist && plan->incremental)
        return audit_fail(EINVAL, "choose a word list or --incremental, not both");
    if (plan->incremental && !*plan->incremental)
        plan->incremental = "ASCII";
    if (options->devices && audit_devices_check(options->devices))
        return -EINVAL;
    return options->node ? read_node(options) : 0;
}

int audit_options_read(struct audit_options *options, char *const *arguments, size_t count,
                       enum audit_reading reading)
{
    bool only_files = false;
    for (size_t i = 0; i < count;) {
        const char *text = arguments[i], *next = i + 1 < count ? arguments[i + 1] : NULL;
        int taken = 1;
        if (only_files || *text != '-' || !text[1])
            taken = add_file(options, text, reading);
        else if (!(only_files = !strcmp(text, "--")))
            taken = read_option(options, text, next, reading);
        if (taken < 0)
            return taken;
        i += (size_t)taken;
    }
    return settle(options);
}

static int save_option(const struct audit_options *options, const struct option *option,
                       struct audit_session *session)
{
    const void *field = (const char *)options + option->offset;
    char number[16], *argument;
    const char *value = number;
    if (option->kind == LENGTH || option->kind == COUNT) {
        if (*(const int *)field < (option->kind == COUNT))
            return 0;
        snprintf(number, sizeof number, "%d", *(const int *)field);
    } else if (!(value = *(const char *const *)field)) {
        return 0;
    }
    if (asprintf(&argument, "--%s=%s", option->name, value) < 0)
        return audit_no_memory();
    int status = audit_session_add_argument(session, argument);
    free(argument);
    return status;
}

int audit_options_save(const struct audit_options *options, struct audit_session *session)
{
    int status = 0;
    for (size_t i = 0; i < AUDIT_COUNT(table) && !status; i++)
        if (table[i].keeping != FORGETS)
            status = save_option(options, &table[i], session);
    if (!status)
        status = audit_session_add_argument(session, "--");
    for (size_t i = 0; i < options->files.count && !status; i++)
        status = audit_session_add_argument(session, options->files.paths[i]);
    return status;
}

void audit_options_print_help(void)
{
    puts("Usage: lull-audit [OPTION]... HASH_FILE...\n"
         "Finds weak passwords in local hash files that you are entitled to test.\n");
    for (const struct option *row = table; row < table + AUDIT_COUNT(table); row++) {
        if (!row->help)
            continue;
        int width = printf("  %s%s", row->name[1] ? "--" : "-", row->name);
        if (row->value)
            width += printf(row->kind == OPTIONAL ? "[=%s]" : "=%s", row->value);
        printf("%*s%s\n", 30 - width, "", row->help);
    }
    puts("\nExit status: 0 when the search ran to its end, whatever it found; 1 after an error;\n"
         "2 for bad usage; 3 when it was stopped early, and --restore can go on.");
}
