/* What has been searched, for the report. */
#include "session/history.h"

#include "session/tried.h"
#include "support/files.h"
#include "text/json.h"
#include "text/lines.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ENDING ".searches"

/* Version 2 added `tried`, `found_all` and `problem`. */
enum { VERSION = 2, MOST_FILES = 100 };

static json_t *real_path(const char *path)
{
    char *real = realpath(path, NULL);
    json_t *value = audit_json_text(real ? real : path);
    free(real);
    return value;
}

static json_t *describe_plan(const struct audit_plan *plan)
{
    json_t *options = json_object();
    if (plan->wordlist)
        json_object_set_new(options, "wordlist", real_path(plan->wordlist));
    if (plan->incremental)
        json_object_set_new(options, "incremental", audit_json_text(plan->incremental));
    if (plan->mask)
        json_object_set_new(options, "mask", audit_json_text(plan->mask));
    for (int i = 0; i < AUDIT_CUSTOM_SETS; i++)
        if (plan->custom_sets[i])
            json_object_set_new(options, (char[]){(char)('1' + i), 0},
                                audit_json_text(plan->custom_sets[i]));
    if (plan->min_length >= 0)
        json_object_set_new(options, "min-length", json_sprintf("%d", plan->min_length));
    if (plan->max_length >= 0)
        json_object_set_new(options, "max-length", json_sprintf("%d", plan->max_length));
    if (plan->node.count)
        json_object_set_new(
            options, "node",
            json_sprintf("%u-%u/%u", plan->node.first, plan->node.last, plan->node.count));
    return options;
}

static json_t *real_paths(const struct audit_files *files)
{
    json_t *paths = json_array();
    for (size_t i = 0; i < files->count && i < MOST_FILES; i++)
        json_array_append_new(paths, real_path(files->paths[i]));
    return paths;
}

static int append_line(const char *pot, json_t *entry)
{
    char path[PATH_MAX];
    int fd = audit_join_path(pot, ENDING, path) ? -ENAMETOOLONG
                                                : audit_open_private(path, O_WRONLY | O_APPEND);
    if (fd < 0)
        return fd;
    char *line = json_dumps(entry, JSON_COMPACT);
    size_t size = line ? strlen(line) : 0;
    if (line)
        line[size] = '\n';
    int status = line ? audit_write_all(fd, path, line, size + 1) : audit_no_memory();
    free(line);
    close(fd);
    return status;
}

int audit_history_add(const char *pot, const struct audit_files *files,
                      const struct audit_plan *plan, const struct audit_outcome *outcome)
{
    const struct audit_table *table = outcome->table;
    const struct audit_standing *standing = &outcome->standing;
    uint64_t tried = 0;
    int status = standing->reached ? audit_tried_write(pot, table, outcome->is_known,
                                                       outcome->is_left_out, &tried)
                                   : 0;
    if (status)
        return status;
    char date[32];
    struct tm parts;
    strftime(date, sizeof date, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    json_t *entry = json_pack(
        "{si so so so s{ss ss so sI sb sb sf so}}", "format", VERSION, "hashes",
        audit_json_checksum(table->checksum), "tried", audit_json_checksum(tried), "files",
        real_paths(files), "search", "hash_format", table->format->name, "date", date, "options",
        describe_plan(plan), "candidates", (json_int_t)standing->reached, "complete",
        standing->is_complete, "found_all", standing->is_complete && !standing->left, "elapsed_s",
        standing->seconds, "problem", audit_json_text(outcome->problem));
    status = append_line(pot, entry);
    json_decref(entry);
    return status;
}

static bool shares_a_file(const json_t *a, const json_t *b)
{
    for (size_t i = 0; i < json_array_size(a); i++)
        for (size_t j = 0; j < json_array_size(b); j++)
            if (json_equal(json_array_get(a, i), json_array_get(b, j)))
                return true;
    return false;
}

static json_int_t candidates_of(const json_t *entry)
{
    return json_integer_value(json_object_get(json_object_get(entry, "search"), "candidates"));
}

/* `furthest` has a member for each distinct search, in the order in which they were first met. */
static void consider(json_t *entry, const json_t *paths, const struct audit_format *format,
                     json_t *furthest)
{
    json_t *options;
    const char *name, *date;
    json_int_t version = json_integer_value(json_object_get(entry, "format"));
    if (version < 1 || version > VERSION ||
        json_unpack(entry, "{s{ss ss so}}", "search", "hash_format", &name, "date", &date,
                    "options", &options) ||
        !json_is_object(options) || strcmp(name, format->name) != 0)
        return;
    json_object_set_new(entry, "shares_a_file",
                        json_boolean(shares_a_file(json_object_get(entry, "files"), paths)));
    json_t *identity = json_pack("[O O?]", options, json_object_get(entry, "hashes"));
    char *key = json_dumps(identity, JSON_COMPACT | JSON_SORT_KEYS);
    if (key && candidates_of(entry) >= candidates_of(json_object_get(furthest, key)))
        json_object_set(furthest, key, entry);
    free(key);
    json_decref(identity);
}

int audit_history_find(const char *pot, const struct audit_files *files,
                       const struct audit_format *format, json_t **records)
{
    char path[PATH_MAX];
    *records = json_array();
    if (audit_join_path(pot, ENDING, path) || access(path, F_OK))
        return 0;
    json_t *paths = real_paths(files), *furthest = json_object();
    struct audit_lines *lines = NULL;
    struct audit_line line;
    int status = audit_lines_open((struct audit_source){.path = path}, &lines);
    while (!status && (status = audit_lines_next(lines, &line)) > 0) {
        json_t *entry = json_loads(line.text, 0, NULL);
        consider(entry, paths, format, furthest);
        json_decref(entry);
        status = 0;
    }
    audit_lines_close(lines);
    for (void *at = json_object_iter(furthest); at; at = json_object_iter_next(furthest, at))
        json_array_append(*records, json_object_iter_value(at));
    json_decref(furthest);
    json_decref(paths);
    return status;
}
