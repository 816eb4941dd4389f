/* Making a space of a recorded table, and answering the search from it. */
#include "cmd/tune/spec/replay.h"

#include "base/error.h"
#include "cmd/tune/spec/table.h"
#include "cmd/tune/spec/textfile.h"
#include "lib/tune/space.h"

#include <string.h>

enum { LARGEST_FILE = 256 << 20 };
#define BLANKS " \t\r\n"

static bool is_json(const char *text)
{
    text += strspn(text, BLANKS);
    return *text == '{' && strchr("\"}", text[1 + strspn(text + 1, BLANKS)]);
}

static int read_table(const char *path, const char *parameters, struct table *table)
{
    char *text;
    int status = textfile_read(path, LARGEST_FILE, &text);
    if (status)
        return status;
    if (!is_json(text))
        status = table_read_csv(table, text, parameters);
    else if (parameters)
        status = ll_fail(EINVAL, "it names its own parameters; --parameters is for CSV files");
    else
        status = table_read_json(table, text);
    free(text);
    return status;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Labels are numbered in sorted order, so that the order of the rows has no effect. */
static const char **number_labels(struct table_column *column, struct arena *arena)
{
    const char **labels = arena_take(arena, column->count, sizeof *labels);
    for (size_t k = 0; k < column->count; k++)
        labels[k] = arena_format(arena, "%s", column->cells[k]);
    qsort(labels, column->count, sizeof *labels, by_text);
    for (size_t k = 0; k < column->count; k++) {
        const char **found =
            bsearch(&column->cells[k], labels, column->count, sizeof *labels, by_text);
        column->values[k] = (double)(found - labels);
    }
    return labels;
}

static int add_parameter(struct table_column *column, struct problem *problem)
{
    if (column->overflows)
        return ll_fail(EINVAL, "%.60s has over %d values", column->name, LULL_TUNE_MAX_VALUES);
    bool text = column->type == PARAMETER_TEXT;
    const char **labels = text ? number_labels(column, &problem->arena) : NULL;
    int status = lull_space_add_parameter(problem->space, text ? LULL_LABELS : LULL_NUMBERS,
                                          column->values, column->count);
    if (!status)
        problem->parameters[problem->width++] = (struct parameter){
            arena_format(&problem->arena, "%s", column->name), column->type, labels};
    return status;
}

/* JSON shows '?' for what is not UTF-8, so two names may look alike there. */
static int check_json_names(const struct problem *problem)
{
    json_t *point = point_json(problem, (double[LULL_TUNE_MAX_PARAMETERS]){0});
    bool distinct = json_object_size(point) == problem->width;
    json_decref(point);
    return distinct ? 0
                    : ll_fail(EINVAL, "its columns' names cannot be told apart; save it as UTF-8");
}

static int add_parameters(struct table *table, struct replay *replay)
{
    struct problem *problem = &replay->problem;
    int status = lull_space_create(&problem->space);
    for (size_t i = 0; !status && i < table->width; i++) {
        const char *before = replay->left_out;
        if (table->columns[i].is_parameter)
            status = add_parameter(&table->columns[i], problem);
        else
            replay->left_out = arena_format(&problem->arena, "%s%s%.60s", before ? before : "",
                                            before ? ", " : "", table->columns[i].name);
    }
    return status ? status : check_json_names(problem);
}

static size_t index_of(const struct lull_space *space, const double *point)
{
    uint16_t places[LULL_TUNE_MAX_PARAMETERS];
    ll_space_places(space, point, places);
    return (size_t)ll_point_set_find(&space->listed, places);
}

/* The mean of the times. A point that has failed once is not one to recommend. */
static void add_repeat(struct replay_point *point, const struct table_row *row)
{
    point->outcome = point->outcome > row->outcome ? point->outcome : row->outcome;
    point->time_ms += (row->time_ms - point->time_ms) / ++point->count;
    if (point->outcome != LULL_MEASURED)
        point->time_ms = 0;
}

static int add_points(struct table *table, struct replay *replay)
{
    struct lull_space *space = replay->problem.space;
    uint32_t *lines = arena_take(&table->arena, table->height, sizeof *lines);
    replay->points = arena_take(&replay->problem.arena, table->height, sizeof *replay->points);
    for (size_t k = 0; k < table->height; k++) {
        const struct table_row *row = &table->rows[k];
        double point[LULL_TUNE_MAX_PARAMETERS], *next = point;
        for (size_t i = 0; i < table->width; i++)
            if (table->columns[i].is_parameter)
                *next++ = table->columns[i].values[table->cells[k * table->width + i]];
        size_t index = space->listed.count;
        int status = lull_space_add_point(space, point);
        if (status)
            return status;
        if (space->listed.count > index)
            lines[index] = row->line;
        else if (replay->points[index = index_of(space, point)].time_ms != row->time_ms &&
                 !table->may_repeat)
            return ll_fail(EINVAL, "lines %u and %u give one point two times", lines[index],
                           row->line);
        add_repeat(&replay->points[index], row);
    }
    return 0;
}

int replay_read(const char *path, const char *parameters, struct replay *replay)
{
    struct table table = {0};
    replay->problem.title = path;
    int status = read_table(path, parameters, &table);
    status = status ? status : add_parameters(&table, replay);
    status = status ? status : add_points(&table, replay);
    if (table.objective)
        replay->objective = arena_format(&replay->problem.arena, "%.60s", table.objective);
    arena_free(&table.arena);
    return status;
}

int replay_measure(void *context, const double *point, struct lull_sample *sample)
{
    const struct replay *replay = context;
    const struct replay_point *found = &replay->points[index_of(replay->problem.space, point)];
    sample->time_ms = found->time_ms;
    return found->outcome ? sample_fail(sample, found->outcome, "recorded as a failure") : 0;
}
