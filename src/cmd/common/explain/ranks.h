/* Sets of ranks, in words and in JSON. */
#ifndef LULL_CMD_COMMON_EXPLAIN_RANKS_H
#define LULL_CMD_COMMON_EXPLAIN_RANKS_H

#include "cmd/common/list.h"

typedef LL_LIST(int) ll_ranks;

/* A set that is small enough to copy. Starts as zeros. */
enum { LL_RANKS_LISTED = 16 };
struct ll_rank_set {
    int count;
    int first[LL_RANKS_LISTED];
    char text[64]; /* as in "0,4-7"; it ends with "..." if it is cut short */
};

/* Sorts `ranks` and drops those that repeat. */
struct ll_rank_set ll_rank_set_of(ll_ranks *ranks);

/* "rank 3", "ranks 1 and 2" or "ranks 0,4-7". */
struct ll_ranks_phrase {
    char text[80];
};
struct ll_ranks_phrase ll_ranks_phrase(const struct ll_rank_set *set);

json_t *ll_ranks_json(const int *ranks, size_t count);

#endif
