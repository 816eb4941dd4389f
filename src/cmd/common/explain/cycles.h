/* Deadlocks: ranks that wait for each other, where nothing else can end their waits. */
#ifndef LULL_CMD_COMMON_EXPLAIN_CYCLES_H
#define LULL_CMD_COMMON_EXPLAIN_CYCLES_H

#include "cmd/common/explain/graph.h"

/* Each holds the nodes of its actors. Ranks that only wait for a cycle are not in it. Unless
 * `sure`, it trusts the counts of messages and disregards other threads. */
typedef LL_LIST(ll_ranks) ll_cycles;
ll_cycles ll_find_cycles(const struct ll_graph *graph, bool sure);

/* For how long all these actors have looked for their messages in vain, at one time, beyond what it
 * takes to be sure that none is on its way. Negative if one of them does not wait for ranks. */
int64_t ll_silence_beyond_doubt(const struct ll_graph *graph, const int *nodes, size_t count);

#endif
