/* Who waits for whom among the ranks of one launch.
 *
 * The first nodes are the actors. Others stand for a wait, or for the ranks that a collective or a
 * wildcard waits for, so that a thousand ranks in one barrier share one list of the absent. */
#ifndef LULL_CMD_COMMON_EXPLAIN_GRAPH_H
#define LULL_CMD_COMMON_EXPLAIN_GRAPH_H

#include "cmd/common/explain/actor.h"

/* What is not `likely` seems to have arrived already. It may prevent a verdict, but names nobody.
 */
struct ll_edge {
    int to;
    bool likely;
};

struct ll_node {
    LL_LIST(struct ll_edge) out;
    ll_ranks in;              /* the nodes with a likely edge to it */
    bool needs_all;           /* of `out` to go on; otherwise any one may be enough */
    bool is_free;             /* it may go on whatever the others do */
    bool all_joined;          /* a collective from which no member is absent */
    struct ll_rank_set ranks; /* of a shared node */
};

struct ll_graph {
    struct ll_actor *const *actors;
    int actor_count;
    LL_LIST(struct ll_node) nodes;
};

/* Also fills in what each of the actors' waits is for. */
struct ll_graph ll_graph_build(struct ll_actor *const *actors, int count);
void ll_graph_free(struct ll_graph *graph);

#endif
