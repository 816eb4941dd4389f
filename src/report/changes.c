/* What changed between two runs. */
#include "report/findings.h"

#include "core/clock.h"

#include <stdlib.h>
#include <string.h>

static struct ll_change *change_named(ll_changes *changes, const char *name)
{
    LL_EACH (change, *changes)
        if (!strcmp(change->name, name))
            return change;
    struct ll_change *change = LL_ADD(*changes);
    change->name = name;
    return change;
}

static void add(ll_changes *changes, const char *name, int64_t time, int64_t count, bool after)
{
    struct ll_change *change = change_named(changes, name);
    *(after ? &change->after : &change->before) = time;
    *(after ? &change->count_after : &change->count_before) = count;
}

static void add_run(ll_changes *changes, const struct ll_run_data *run, bool after)
{
    int64_t processes = ll_max(1, (int64_t)run->processes.count), outside = run->process_time;
    LL_EACH (call, run->calls) {
        add(changes, call->name, call->total / processes, call->count, after);
        outside = ll_max(0, outside - call->total);
    }
    LL_EACH (kernel, run->kernels)
        add(changes, kernel->name, kernel->total / processes, kernel->count, after);
    add(changes, "(outside calls)", outside / processes, 0, after);
}

static int by_increase(const void *a, const void *b)
{
    const struct ll_change *x = a, *y = b;
    int64_t first = x->after - x->before, second = y->after - y->before;
    return first != second ? (first < second) - (first > second) : strcmp(x->name, y->name);
}

ll_changes ll_find_changes(const struct ll_run_data *before, const struct ll_run_data *after)
{
    ll_changes changes = {0};
    add_run(&changes, before, false);
    add_run(&changes, after, true);
    if (changes.items)
        qsort(changes.items, changes.count, sizeof *changes.items, by_increase);
    return changes;
}
