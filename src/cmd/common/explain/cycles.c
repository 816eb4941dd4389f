/* Deadlocks. The boards are read one after another and say nothing of messages in flight, so a
 * cycle counts only if all its ranks have polled in vain together for a good while. */
#include "cmd/common/explain/cycles.h"

#include "base/clock.h"

#include <string.h>

#define PATIENCE (500 * LL_MS)
/* Where Lull cannot see data move, and where a lost packet may have to be sent again. */
#define BLIND_PATIENCE (2 * LL_S)
/* Hardware may move a large message without a sign: this is 8 bytes at 80 MB/s. */
#define PATIENCE_PER_ELEMENT 100

int64_t ll_silence_beyond_doubt(const struct ll_graph *graph, const int *nodes, size_t count)
{
    int64_t from = 0, until = 2 * LL_FOREVER, patience = PATIENCE, elements = 0;
    for (size_t i = 0; i < count; i++) {
        const struct ll_actor *actor = graph->actors[nodes[i]];
        if (!actor->waits.count || actor->life == LL_STOPPED)
            return -1;
        if (strcmp(actor->host, graph->actors[*nodes]->host) != 0)
            patience = BLIND_PATIENCE;
        LL_EACH (wait, actor->waits) {
            if (!wait->needs.count || wait->flags & BOARD_POLLING)
                return -1;
            if (wait->flags & BOARD_NO_TURNS && !actor->leaving)
                patience = BLIND_PATIENCE;
            from = ll_max(from, wait->moved);
            until = ll_min(until, wait->seen);
            elements = ll_max(elements, wait->elements);
        }
    }
    return until - from - patience - elements * PATIENCE_PER_ELEMENT;
}

static bool is_over(const struct ll_graph *graph, int node)
{
    return node < graph->actor_count &&
           (graph->actors[node]->life == LL_ENDED || graph->actors[node]->left);
}

static bool may_be_stuck(const struct ll_graph *graph, int node, bool sure)
{
    if (node >= graph->actor_count)
        return !graph->nodes.items[node].is_free;
    const struct ll_actor *actor = graph->actors[node];
    return is_over(graph, node) ||
           (ll_silence_beyond_doubt(graph, &node, 1) >= 0 &&
            (!sure || actor->leaving || actor->threads <= (int)actor->waits.count));
}

/* Starts from all that may be stuck, and frees whatever a free node could help. */
static bool *find_stuck(const struct ll_graph *graph, bool sure)
{
    int count = (int)graph->nodes.count;
    bool *stuck = ll_or_die(calloc((size_t)count + 1, sizeof *stuck));
    for (int i = 0; i < count; i++)
        stuck[i] = may_be_stuck(graph, i, sure);
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = count - 1; i >= 0; i--) {
            const struct ll_node *node = &graph->nodes.items[i];
            if (!stuck[i] || is_over(graph, i))
                continue;
            size_t held = 0;
            LL_EACH (edge, node->out)
                held += stuck[edge->to] || !(sure || edge->likely);
            stuck[i] = node->needs_all ? held > 0 : held == node->out.count;
            changed |= !stuck[i];
        }
    }
    return stuck;
}

/* Tarjan's search for strongly connected components, with a stack of its own. */
struct visit {
    int order, lowest, parent, component; /* `order` and `component` count from 1 */
    size_t next_edge;
};

struct search {
    const struct ll_graph *graph;
    const bool *stuck;
    struct visit *visits;
    ll_ranks open;
    int visited;
    ll_cycles cycles;
};

static bool counts(const struct search *search, const struct ll_edge *edge)
{
    return edge->likely && search->stuck[edge->to] && !is_over(search->graph, edge->to);
}

/* A wildcard leads back to its own rank without being a wait for it. */
static bool waits_for_itself(const struct ll_actor *actor)
{
    const struct ll_pending *wait = actor->waits.items;
    return !wait->awaits_anyone && wait->awaited.count == 1 && *wait->awaited.first == actor->rank;
}

static void close_component(struct search *search, int root)
{
    const struct ll_graph *graph = search->graph;
    size_t first = search->open.count;
    do
        search->visits[search->open.items[--first]].component = root + 1;
    while (search->open.items[first] != root);
    bool leads_out = false;
    ll_ranks cycle = {0};
    for (size_t i = first; i < search->open.count; i++) {
        int node = search->open.items[i];
        LL_EACH (edge, graph->nodes.items[node].out)
            leads_out |= counts(search, edge) && search->visits[edge->to].component != root + 1;
        if (node < graph->actor_count)
            *LL_ADD(cycle) = node;
    }
    search->open.count = first;
    ll_rank_set_of(&cycle);
    if (!leads_out && cycle.count &&
        (cycle.count > 1 || waits_for_itself(graph->actors[*cycle.items])) &&
        ll_silence_beyond_doubt(graph, cycle.items, cycle.count) >= 0)
        *LL_ADD(search->cycles) = cycle;
    else
        free(cycle.items);
}

static int enter(struct search *search, int node, int parent)
{
    search->visited++;
    search->visits[node] = (struct visit){search->visited, search->visited, parent, 0, 0};
    *LL_ADD(search->open) = node;
    return node;
}

static void search_from(struct search *search, int start)
{
    for (int node = enter(search, start, -1); node >= 0;) {
        struct visit *visit = &search->visits[node];
        const struct ll_node *at = &search->graph->nodes.items[node];
        if (visit->next_edge < at->out.count) {
            const struct ll_edge *edge = &at->out.items[visit->next_edge++];
            const struct visit *next = &search->visits[edge->to];
            if (counts(search, edge) && !next->order)
                node = enter(search, edge->to, node);
            else if (counts(search, edge) && !next->component)
                visit->lowest = (int)ll_min(visit->lowest, next->order);
            continue;
        }
        if (visit->lowest == visit->order)
            close_component(search, node);
        if ((node = visit->parent) >= 0)
            search->visits[node].lowest = (int)ll_min(search->visits[node].lowest, visit->lowest);
    }
}

ll_cycles ll_find_cycles(const struct ll_graph *graph, bool sure)
{
    bool *stuck = find_stuck(graph, sure);
    struct search search = {.graph = graph,
                            .stuck = stuck,
                            .visits = ll_or_die(calloc(graph->nodes.count, sizeof(struct visit)))};
    for (int i = 0; i < graph->actor_count; i++)
        if (stuck[i] && !is_over(graph, i) && !search.visits[i].order)
            search_from(&search, i);
    free(search.open.items);
    free(search.visits);
    free(stuck);
    return search.cycles;
}
