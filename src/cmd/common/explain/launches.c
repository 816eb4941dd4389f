/* Telling apart the sets of ranks that were started together: the steps of a script, spawned ranks
 * and separate jobs. On one host the launcher's key does that. Parts on several hosts belong
 * together if they have one size, ran at one time and share no rank. */
#include "cmd/common/explain/actor.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>

/* Hosts' clocks may differ by this much. */
#define SKEW LL_S

struct launch {
    int world;
    int64_t end;
    json_t *ranks, *hosts; /* the latter with their launchers' keys */
};

static int order(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_start(const void *a, const void *b)
{
    const struct ll_actor *x = *(struct ll_actor *const *)a, *y = *(struct ll_actor *const *)b;
    return x->start != y->start ? order(x->start, y->start) : order(x->pid, y->pid);
}

static int by_rank(const void *a, const void *b)
{
    const struct ll_actor *x = *(struct ll_actor *const *)a, *y = *(struct ll_actor *const *)b;
    return x->launch != y->launch ? order((unsigned)x->launch - 1, (unsigned)y->launch - 1)
           : x->rank != y->rank   ? order(x->rank, y->rank)
                                  : order(x->pid, y->pid);
}

/* 0 if it cannot belong; 2 if its launcher says that it does. */
static int fit(const struct launch *launch, const struct ll_actor *actor, const char *rank)
{
    if (launch->world != actor->world || json_object_get(launch->ranks, rank))
        return 0;
    const json_t *key = json_object_get(launch->hosts, actor->host);
    if (key && actor->launcher)
        return (uint64_t)json_integer_value(key) == actor->launcher ? 2 : 0;
    return actor->start - SKEW <= launch->end;
}

int ll_number_launches(ll_actors *actors)
{
    enum { RECENT = 256 }; /* Older launches are not tried. */
    LL_LIST(struct launch) launches = {0};
    LL_SORT(*actors, by_start);
    LL_EACH (each, *actors) {
        struct ll_actor *actor = *each;
        if (actor->rank < 0)
            continue;
        char rank[16];
        snprintf(rank, sizeof rank, "%d", actor->rank);
        struct launch *best = NULL;
        int best_fit = 0;
        for (size_t i = launches.count - ll_fewer(launches.count, RECENT); i < launches.count;
             i++) {
            int found = fit(&launches.items[i], actor, rank);
            if (found && found >= best_fit) {
                best = &launches.items[i];
                best_fit = found;
            }
        }
        if (!best)
            *(best = LL_ADD(launches)) =
                (struct launch){actor->world, 0, json_object(), json_object()};
        best->end = ll_max(best->end, actor->end);
        json_object_set_new(best->ranks, rank, json_true());
        json_object_set_new_nocheck(best->hosts, actor->host,
                                    json_integer((json_int_t)actor->launcher));
        actor->launch = (int)(best - launches.items) + 1;
    }
    LL_EACH (launch, launches) {
        json_decref(launch->ranks);
        json_decref(launch->hosts);
    }
    free(launches.items);
    LL_SORT(*actors, by_rank);
    return (int)launches.count;
}
