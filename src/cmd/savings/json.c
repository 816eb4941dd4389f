/* A ledger's sums as JSON. */
#include "cmd/savings/show.h"

enum { FORMAT = 1 };

static json_t *sums_of(const struct savings_row *row)
{
    return json_pack("{sI sf sf sf sI}", "jobs", (json_int_t)row->jobs, "cpu_used_s", row->cpu,
                     "cpu_saved_s", row->saved, "spun_s", row->spun, "calls_passed",
                     (json_int_t)(row->passed < 1e18 ? row->passed : 1e18));
}

static json_t *rows_of(enum savings_by by, const struct savings_row *rows, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *object = json_pack("{ss}", savings_by_names[by], rows[i].name);
        json_object_update_new(object, sums_of(&rows[i]));
        json_array_append_new(array, object);
    }
    return array;
}

json_t *savings_json(const struct savings *savings)
{
    static const char *const lists[BY_COUNT] = {"days", "users", "programs"};
    json_t *root = json_pack("{si}", "format", FORMAT), *faults = json_array();
    json_object_update_new(root, sums_of(&savings->total));
    json_object_update_new(root, json_pack("{sI sI sI}", "records", (json_int_t)savings->records,
                                           "unfinished", (json_int_t)savings->unfinished,
                                           "passed_over", (json_int_t)savings->fault_count));
    for (int by = 0; by < BY_COUNT; by++)
        json_object_set_new(root, lists[by],
                            rows_of(by, savings->by[by].rows.items, savings->by[by].rows.count));
    json_object_set_new(root, "still_spinning",
                        rows_of(BY_PROGRAM, savings->spinning.items, savings->spinning.count));
    LL_EACH (fault, savings->faults)
        json_array_append_new(faults,
                              json_pack("{ss so ss}", "file", fault->file, "line",
                                        fault->line ? json_integer(fault->line) : json_null(),
                                        "reason", fault->why));
    json_object_set_new(root, "damaged", faults);
    return root;
}
