/* Takes verified benchmarks of two searches. The second skips half of its items, so it gets an
 * error in place of the doubled speed that a plain timer would report. */
#include <lull/verify.h>
#include <stdio.h>
#include <string.h>

enum { ITEMS = 1 << 20 };

struct search {
    size_t searched;
    char marked[ITEMS];
};

static int plant(void *context, const uint64_t *places, size_t count)
{
    struct search *search = context;
    memset(search->marked, 0, sizeof search->marked);
    for (size_t i = 0; i < count; i++)
        search->marked[places[i]] = 1;
    return 0;
}

static int find_marks(void *context, struct lull_trial *trial)
{
    const struct search *search = context;
    for (size_t place = 0; place < search->searched; place++)
        if (search->marked[place])
            lull_trial_found(trial, place);
    return 0;
}

static int benchmark(const char *name, size_t searched)
{
    static struct search search;
    search.searched = searched;
    struct lull_benchmark plan = {.size = sizeof plan,
                                  .plant = plant,
                                  .work = find_marks,
                                  .context = &search,
                                  .items = ITEMS,
                                  .answers = 8,
                                  .duration_ns = 200000000};
    struct lull_benchmark_result result = {.size = sizeof result};
    int status = lull_benchmark_run(&plan, &result);
    if (status)
        printf("%s: refused: %s\n", name, lull_error());
    else
        printf("%s: %.3g items a second\n", name, result.items_per_s);
    return status;
}

int main(void)
{
    int whole = benchmark("whole search", ITEMS);
    int half = benchmark("half search", ITEMS / 2);
    return !whole && half ? 0 : 1;
}
