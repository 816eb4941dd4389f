/* Sets of ranks, in words and in JSON. */
#include "cmd/common/explain/ranks.h"

#include <stdio.h>
#include <string.h>

static int by_value(const void *a, const void *b)
{
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

struct ll_rank_set ll_rank_set_of(ll_ranks *ranks)
{
    struct ll_rank_set set = {0};
    LL_SORT(*ranks, by_value);
    LL_EACH (rank, *ranks)
        if (!set.count || *rank != ranks->items[set.count - 1])
            ranks->items[set.count++] = *rank;
    ranks->count = (size_t)set.count;
    const int *all = ranks->items;
    for (int i = 0; i < set.count && i < LL_RANKS_LISTED; i++)
        set.first[i] = all[i];
    size_t used = 0;
    for (int i = 0, last; i < set.count; i = last + 1) {
        for (last = i; last + 1 < set.count && all[last + 1] - 1 == all[last];)
            last++;
        char piece[32];
        size_t length = (size_t)snprintf(piece, sizeof piece, last > i ? "%s%d-%d" : "%s%d",
                                         i ? "," : "", all[i], all[last]);
        int fits = used + length + sizeof "..." <= sizeof set.text;
        used +=
            (size_t)snprintf(set.text + used, sizeof set.text - used, "%s", fits ? piece : "...");
        if (!fits)
            break;
    }
    return set;
}

struct ll_ranks_phrase ll_ranks_phrase(const struct ll_rank_set *set)
{
    struct ll_ranks_phrase phrase;
    if (set->count == 2)
        snprintf(phrase.text, sizeof phrase.text, "ranks %d and %d", set->first[0], set->first[1]);
    else
        snprintf(phrase.text, sizeof phrase.text, "rank%s %s", set->count == 1 ? "" : "s",
                 set->text);
    return phrase;
}

json_t *ll_ranks_json(const int *ranks, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, json_integer(ranks[i]));
    return array;
}
