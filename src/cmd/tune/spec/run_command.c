/* Measuring a point by running a command. No shell takes part: a value becomes part of one word,
 * and of the environment. */
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "cmd/common/children/paths.h"
#include "cmd/common/children/sample.h"
#include "cmd/tune/spec/runner.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define USUAL_TIMEOUT (600 * LL_S)
#define VARIABLE_PREFIX "TUNE_"

struct command {
    struct spec *spec;
    int64_t timeout;
    const char **build, **run;
    struct metric metric, result; /* without a pattern if the spec has none */
    const char *expected;         /* NULL until it is known */
    bool begun, built;
    double built_point[LULL_TUNE_MAX_PARAMETERS];
};

/* The next "{NAME}" of a parameter, or NULL. Other braces, and a shell's "${NAME}", are text. */
static const char *find_placeholder(const struct problem *problem, const char *word, int *index)
{
    for (const char *at = word; (at = strchr(at, '{')); at++) {
        size_t length = strcspn(at + 1, "{}");
        *index = problem_find(problem, at + 1, length);
        if (*index >= 0 && at[1 + length] == '}' && (at == word || at[-1] != '$'))
            return at;
    }
    return NULL;
}

static char *substitute(const struct problem *problem, const char *word, const double *point,
                        struct arena *arena)
{
    const char *values[LULL_TUNE_MAX_PARAMETERS], *at, *rest = word;
    for (size_t i = 0; i < problem->width; i++)
        values[i] = parameter_text(&problem->parameters[i], point[i], arena);
    size_t room = strlen(word) + 1;
    for (int i; (at = find_placeholder(problem, rest, &i)); rest = at + 1)
        room += strlen(values[i]);
    char *text = arena_take(arena, room, 1), *to = text;
    for (int i; (at = find_placeholder(problem, word, &i)); word = strchr(at, '}') + 1)
        to = stpcpy(mempcpy(to, word, (size_t)(at - word)), values[i]);
    stpcpy(to, word);
    return text;
}

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words[count])
        count++;
    return count;
}

static char **environment_at(const struct problem *problem, const double *point,
                             struct arena *arena)
{
    size_t count = count_words((const char *const *)environ);
    char **variables = arena_take(arena, count + problem->width + 1, sizeof *variables);
    char **next = variables;
    for (size_t i = 0; i < problem->width; i++)
        *next++ = arena_format(arena, VARIABLE_PREFIX "%s=%s", problem->parameters[i].name,
                               parameter_text(&problem->parameters[i], point[i], arena));
    for (size_t i = 0; i < count; i++) {
        bool prefixed = !strncmp(environ[i], VARIABLE_PREFIX, strlen(VARIABLE_PREFIX));
        const char *name = environ[i] + (prefixed ? strlen(VARIABLE_PREFIX) : 0);
        if (!prefixed || problem_find(problem, name, strcspn(name, "=")) < 0)
            *next++ = environ[i];
    }
    return variables;
}

static int execute(const struct command *command, const char **pattern, const double *point,
                   struct sample *taken)
{
    const struct problem *problem = &command->spec->problem;
    struct arena arena = {0};
    char **words = arena_take(&arena, count_words(pattern) + 1, sizeof *words), path[PATH_MAX];
    for (size_t i = 0; pattern[i]; i++)
        words[i] = substitute(problem, pattern[i], point, &arena);
    int status = ll_path_of_command(words[0], path);
    words[0] = path;
    bool is_run = pattern == command->run;
    struct sample_request request = {
        .command = words,
        .environment = environment_at(problem, point, &arena),
        .metric = is_run && command->metric.pattern ? &command->metric : NULL,
        .result = is_run && command->result.pattern ? &command->result : NULL,
        .timeout = is_run ? command->timeout : ll_max(command->timeout, USUAL_TIMEOUT),
    };
    status = status ? status : sample_take(&request, taken);
    arena_free(&arena);
    return status;
}

static int check_result(struct command *command, const char *result, struct lull_sample *sample)
{
    if (!*result)
        return sample_fail(sample, LULL_WRONG_OUTPUT, "printed no line that matches Result");
    if (!command->expected)
        command->expected = arena_format(&command->spec->problem.arena, "%s", result);
    if (strcmp(result, command->expected) != 0)
        sample_fail(sample, LULL_WRONG_OUTPUT, "printed '%.60s', not '%.60s'", result,
                    command->expected);
    return 0;
}

static int measure(void *context, const double *point, struct lull_sample *sample)
{
    struct command *command = context;
    struct sample taken = {0};
    size_t bytes = command->spec->problem.width * sizeof *point;
    int status = 0;
    if (*command->build && (!command->built || memcmp(point, command->built_point, bytes) != 0)) {
        status = execute(command, command->build, point, &taken);
        command->built = !status;
        memcpy(command->built_point, point, bytes);
        if (status && status != -EINTR)
            return sample_fail(sample, LULL_FAILED_TO_BUILD, "%s", lull_error());
    }
    status = status ? status : execute(command, command->run, point, &taken);
    if (status == -EINTR)
        return ll_fail(EINTR, "interrupted; the same command line resumes the search");
    if (status == -EINVAL)
        return sample_fail(sample, LULL_FAILED_TO_RUN,
                           "printed no number above 0 that matches Metric");
    if (status)
        return sample_fail(sample, status == -ETIMEDOUT ? LULL_TIMED_OUT : LULL_FAILED_TO_RUN, "%s",
                           lull_error());
    sample->time_ms = command->metric.pattern ? taken.value : taken.wall_s * 1e3;
    return command->result.pattern ? check_result(command, taken.result, sample) : 0;
}

static bool is_shell(const char *word)
{
    static const char *const shells[] = {"sh",  "bash", "dash", "zsh", "ksh",
                                         "ash", "csh",  "tcsh", "fish"};
    for (size_t i = 0; i < LL_COUNT(shells); i++)
        if (!strcmp(basename(word), shells[i]))
            return true;
    return false;
}

/* The place of the script of the shell at `at`, or 0 if its options have no -c. */
static size_t find_script(const char **words, size_t at)
{
    bool has_script = false;
    for (at++; words[at] && (*words[at] == '-' || *words[at] == '+'); at++) {
        const char *option = words[at];
        bool is_long = option[1] == '-';
        has_script |= is_long ? !strcmp(option, "--command") : strchr(option, 'c') != NULL;
        /* As in -o pipefail, or --rcfile FILE. */
        bool takes_word = is_long ? strstr(option, "file") && !strstr(option, "profile")
                                  : strpbrk(option, "oO") != NULL;
        at += takes_word && words[at + 1];
    }
    return has_script && words[at] ? at : 0;
}

/* In the script of `sh -c`, a value would be read as shell syntax. */
static void refuse_values_in_scripts(const struct spec *spec, struct field list, const char **words)
{
    for (size_t i = 0; words[i]; i++) {
        size_t script = is_shell(words[i]) ? find_script(words, i) : 0;
        int index;
        for (size_t k = i + 1; k <= script; k++)
            if (find_placeholder(&spec->problem, words[k], &index))
                field_fail(field_item(list, k),
                           "a shell would read {%s} as code; write \"$" VARIABLE_PREFIX "%s\"",
                           spec->names[index], spec->names[index]);
    }
}

/* A program that is there beforehand is part of what the stored times depend on. */
static const char **read_words(struct spec *spec, struct field list, bool must_exist)
{
    if (json_is_string(list.json))
        field_fail(list, "must be a list of words, such as [\"./app\", \"--size={size}\"]");
    const char **words = field_texts(list);
    refuse_values_in_scripts(spec, list, words);
    char path[PATH_MAX];
    struct stat facts;
    int index;
    if (!must_exist || !words[0] || find_placeholder(&spec->problem, words[0], &index))
        return words;
    if (ll_path_of_command(words[0], path) || stat(path, &facts))
        field_fail(field_item(list, 0), "there is no program '%.200s'", words[0]);
    else
        spec->identity = ll_hash(ll_hash(spec->identity, (uint64_t)facts.st_size),
                                 (uint64_t)(facts.st_mtim.tv_sec * LL_S + facts.st_mtim.tv_nsec));
    return words;
}

static void read_pattern(struct field field, struct metric *metric)
{
    const char *pattern = field.json ? field_text(field) : NULL;
    if (pattern && !field.reading->status && metric_compile(metric, pattern)) {
        metric->pattern = NULL;
        field_fail(field, "%s", lull_error());
    }
}

static int start(struct runner *runner)
{
    struct command *command = runner->context;
    struct utsname host;
    char folder[PATH_MAX];
    uname(&host);
    runner->machine = arena_format(&command->spec->problem.arena, "%s", host.nodename);
    runner->check = command->expected         ? CHECK_AGAINST_SPEC
                    : command->result.pattern ? CHECK_AGAINST_POINT
                                              : CHECK_NOTHING;
    if (getcwd(folder, sizeof folder))
        command->spec->identity = ll_hash_text(command->spec->identity, folder);
    int status = sample_begin();
    command->begun = !status;
    return status;
}

static void close_command(void *context)
{
    struct command *command = context;
    if (command->begun)
        sample_end();
    if (command->metric.pattern)
        metric_free(&command->metric);
    if (command->result.pattern)
        metric_free(&command->result);
}

int runner_open_command(struct spec *spec, struct runner *runner)
{
    struct command *command = arena_take(&spec->problem.arena, 1, sizeof *command);
    runner->context = command;
    runner->start = start;
    runner->measure = measure;
    runner->close = close_command;
    command->spec = spec;
    command->timeout = runner->timeout ? runner->timeout : USUAL_TIMEOUT;

    field_check_spelling(
        spec->kernel, (const char *[]){"Command", "Build", "Metric", "Result", "Expected", NULL});
    struct field run = field_member(spec->kernel, "Command");
    struct field expected = field_member(spec->kernel, "Expected");
    command->build = read_words(spec, field_member(spec->kernel, "Build"), true);
    command->run = read_words(spec, run, !*command->build);
    if (!*command->run)
        field_fail(run, "must list the program and its arguments");
    read_pattern(field_member(spec->kernel, "Metric"), &command->metric);
    read_pattern(field_member(spec->kernel, "Result"), &command->result);
    command->expected = expected.json ? field_text(expected) : NULL;
    if (expected.json && !command->result.pattern)
        field_fail(expected, "needs Result, the pattern that finds it in the output");
    if (runner->device)
        field_fail(run, "a command takes no --device");
    return spec->reading.status;
}
