/* What changed between two runs. */
#include "cmd/report/findings.h"

#include "base/clock.h"

#include <stdlib.h>
#include <string.h>

struct tally {
    ll_changes changes;
    json_t *index;
};

static void add(struct tally *tally, const char *name, int64_t time, int64_t count, bool after)
{
    struct ll_change *change = LL_KEYED(tally->changes, tally->index, name);
    change->name = name;
    *(after ? &change->after : &change->before) = time;
    *(after ? &change->count_after : &change->count_before) = count;
}

static void add_run(struct tally *tally, const struct ll_run_data *run, bool after)
{
    int64_t processes = ll_max(1, (int64_t)run->processes.count), outside = run->process_time;
    LL_EACH (call, run->calls) {
        add(tally, call->name, call->total / processes, call->count, after);
        outside = ll_max(0, outside - call->total);
    }
    LL_EACH (kernel, run->kernels)
        add(tally, kernel->name, kernel->total / processes, kernel->count, after);
    add(tally, "(outside calls)", outside / processes, 0, after);
}

static int by_increase(const void *a, const void *b)
{
    const struct ll_change *x = a, *y = b;
    int64_t first = x->after - x->before, second = y->after - y->before;
    return first != second ? (first < second) - (first > second) : strcmp(x->name, y->name);
}

ll_changes ll_find_changes(const struct ll_run_data *before, const struct ll_run_data *after)
{
    struct tally tally = {.index = json_object()};
    add_run(&tally, before, false);
    add_run(&tally, after, true);
    json_decref(tally.index);
    LL_SORT(tally.changes, by_increase);
    return tally.changes;
}
