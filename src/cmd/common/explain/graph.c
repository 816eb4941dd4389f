/* Who waits for whom among the ranks of one launch. */
#include "cmd/common/explain/graph.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>

struct member {
    int rank, actor; /* `rank` in the group */
    uint32_t entered;
};

struct group {
    int size;
    LL_LIST(struct member) members; /* those that can be seen, by rank */
};

struct builder {
    struct ll_graph graph;
    int unseen; /* the node for all that is on other hosts, or unknown */
    LL_LIST(struct group) groups;
    ll_ranks shared;
    LL_LIST(struct board_need) sole; /* each actor's one need, if it has no other; or zeros */
    json_t *group_index, *shared_index;
};

static int add_node(struct builder *builder)
{
    LL_ADD(builder->graph.nodes);
    return (int)builder->graph.nodes.count - 1;
}

static void link_nodes(struct builder *builder, int from, int to, bool likely)
{
    struct ll_node *nodes = builder->graph.nodes.items;
    *LL_ADD(nodes[from].out) = (struct ll_edge){to, likely};
    if (likely)
        *LL_ADD(nodes[to].in) = from;
}

static struct group *group_of(struct builder *builder, uint64_t id)
{
    char key[24];
    snprintf(key, sizeof key, "%llx", (unsigned long long)id);
    return LL_KEYED(builder->groups, builder->group_index, key);
}

static int by_rank(const void *a, const void *b)
{
    return ((const struct member *)a)->rank - ((const struct member *)b)->rank;
}

static void gather_groups(struct builder *builder)
{
    for (int i = 0; i < builder->graph.actor_count; i++) {
        const struct ll_pending *wait = ll_actor_wait(builder->graph.actors[i]);
        *LL_ADD(builder->sole) =
            wait && wait->needs.count == 1 ? *wait->needs.items : (struct board_need){0};
        LL_EACH (own, builder->graph.actors[i]->groups) {
            struct group *group = group_of(builder, own->id);
            group->size = own->size;
            *LL_ADD(group->members) = (struct member){own->rank, i, (uint32_t)own->entered};
        }
    }
    LL_EACH (group, builder->groups)
        LL_SORT(group->members, by_rank);
}

static bool is_collective(const struct board_need *need)
{
    return need->kind == BOARD_JOIN || need->kind == BOARD_JOIN_ALL;
}

/* The name of the call in which the actor waits for this collective, or NULL. */
static const char *call_for(const struct ll_actor *actor, const struct board_need *need)
{
    LL_EACH (wait, actor->waits)
        LL_EACH (own, wait->needs)
            if (is_collective(own) && own->group == need->group && own->ordinal == need->ordinal)
                return wait->source->call;
    return NULL;
}

/* A call may have a longer twin, and a non-blocking one is completed under any of several names. */
static bool calls_differ(const char *a, const char *b)
{
    bool completes = strstr(a, "_Wait") || strstr(a, "_Test") || strstr(a, "_Request_");
    return !completes && strncmp(a, b, ll_fewer(strlen(a), strlen(b))) != 0;
}

static bool is_absent(const struct builder *builder, const struct member *member,
                      const struct board_need *need, const char *call)
{
    const struct ll_actor *actor = builder->graph.actors[member->actor];
    if (!need->ordinal) /* Finalize */
        return !actor->leaving;
    const char *own = call_for(actor, need);
    return (int32_t)(member->entered - need->ordinal) < 0 || (own && calls_differ(call, own));
}

/* If all have joined, some may have left it for good by another kind of call. If all are in it, it
 * is moving its data. */
static void fill_shared(struct builder *builder, int node, const struct board_need *need,
                        const char *call)
{
    const struct group *group = group_of(builder, need->group);
    bool absent = false;
    ll_ranks ranks = {0};
    LL_EACH (member, group->members)
        absent |= is_collective(need) && is_absent(builder, member, need, call);
    bool whole = group->size && group->members.count >= (size_t)group->size;
    LL_EACH (member, group->members) {
        const struct ll_actor *actor = builder->graph.actors[member->actor];
        if (!is_collective(need) || (absent ? is_absent(builder, member, need, call)
                                            : whole && need->ordinal && !call_for(actor, need))) {
            link_nodes(builder, node, member->actor, true);
            *LL_ADD(ranks) = actor->rank;
        }
    }
    if (!whole)
        link_nodes(builder, node, builder->unseen, true);
    struct ll_node *shared = &builder->graph.nodes.items[node];
    shared->needs_all = absent && (need->kind == BOARD_JOIN_ALL || !need->ordinal);
    shared->all_joined = is_collective(need) && need->ordinal && whole && !absent;
    shared->is_free = !shared->out.count;
    shared->ranks = ll_rank_set_of(&ranks);
    free(ranks.items);
}

static int shared_node(struct builder *builder, const struct board_need *need, const char *call)
{
    char key[128];
    snprintf(key, sizeof key, "%llx %u %s", (unsigned long long)need->group,
             is_collective(need) ? need->ordinal : 0, is_collective(need) ? call : "");
    int *node = LL_KEYED(builder->shared, builder->shared_index, key);
    if (!*node)
        fill_shared(builder, *node = add_node(builder), need, call);
    return *node;
}

struct target {
    int node, rank; /* `rank` in the world, or BOARD_ANY */
    bool met;       /* by the counts of messages, which tags can upset */
    bool moving;    /* the peer is in the very call that matches it */
};

/* `peers` is the one thing that the peer itself waits for, which has met no other need. */
static void compare_counts(struct target *target, const struct ll_actor *own,
                           const struct ll_actor *peer, const struct board_need *need,
                           const struct board_need *peers)
{
    LL_EACH (group, own->groups) {
        if (group->id != need->group || !peer->sent)
            continue;
        const uint16_t *counts = need->kind == BOARD_SEND ? peer->posted : peer->sent;
        bool opposite = peers->group == group->id && peers->peer == group->rank && peers->ordinal &&
                        peers->kind == (need->kind == BOARD_SEND ? BOARD_RECEIVE : BOARD_SEND);
        target->moving = opposite && (peers->tag == need->tag || peers->tag < 0 || need->tag < 0);
        int count = counts[board_count_at(group->id, group->rank)] - (opposite && !target->moving);
        /* A wildcard may have taken any of the messages. */
        target->met = (int16_t)(count - need->ordinal) >= 0 ||
                      (need->kind == BOARD_SEND && counts[board_count_at(group->id, BOARD_ANY)]);
    }
}

static struct target target_of(struct builder *builder, const struct ll_actor *actor,
                               const struct ll_pending *wait, const struct board_need *need)
{
    struct target target = {.node = builder->unseen, .rank = BOARD_ANY};
    if (!need->group || need->kind == BOARD_UNKNOWN || need->kind > BOARD_JOIN_ALL)
        return target;
    if (is_collective(need) || need->peer < 0) {
        int shared = shared_node(builder, need, wait->source->call);
        /* It may have all its data and be at work, as in a reduction of the program's own. */
        if (!(wait->flags & BOARD_NO_TURNS && builder->graph.nodes.items[shared].all_joined))
            target.node = shared;
        return target;
    }
    const struct group *group = group_of(builder, need->group);
    const struct member key = {.rank = need->peer}, *member = NULL;
    if (group->members.count)
        member = bsearch(&key, group->members.items, group->members.count, sizeof key, by_rank);
    target.rank = need->group == BOARD_WORLD ? need->peer : BOARD_ANY;
    if (member) {
        const struct ll_actor *peer = builder->graph.actors[member->actor];
        target = (struct target){.node = member->actor, .rank = peer->rank};
        compare_counts(&target, actor, peer, need, &builder->sole.items[member->actor]);
    }
    return target;
}

/* Collectives stay among the needs, where others' are compared with them. */
static void add_wait(struct builder *builder, int actor, struct ll_pending *wait)
{
    int node = add_node(builder);
    link_nodes(builder, actor, node, true);
    struct target targets[BOARD_NEEDS];
    size_t count = wait->needs.count;
    bool all_met = true;
    for (size_t i = 0; i < count; i++) {
        targets[i] = target_of(builder, builder->graph.actors[actor], wait, &wait->needs.items[i]);
        all_met &= targets[i].met;
    }
    if (wait->flags & BOARD_MORE) {
        const struct board_need any = {BOARD_WORLD, BOARD_ANY, BOARD_ANY, 0, BOARD_RECEIVE};
        link_nodes(builder, node, shared_node(builder, &any, ""), all_met);
    }
    ll_ranks ranks = {0};
    wait->needs.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct board_need need = wait->needs.items[i];
        bool likely = all_met || !targets[i].met;
        link_nodes(builder, node, targets[i].node, likely);
        if (!likely)
            continue;
        wait->awaits_anyone |= need.kind == BOARD_RECEIVE && need.peer < 0;
        if (is_collective(&need))
            wait->awaited = builder->graph.nodes.items[targets[i].node].ranks;
        if ((need.peer = targets[i].rank) >= 0)
            *LL_ADD(ranks) = need.peer;
        wait->needs.items[wait->needs.count++] = need;
    }
    if (ranks.count)
        wait->awaited = ll_rank_set_of(&ranks);
    free(ranks.items);
    builder->graph.nodes.items[node].is_free = !count || (count == 1 && targets->moving);
    /* A message that its peer has not begun takes no time to move. */
    if (!all_met && !wait->awaits_anyone && wait->awaited.count)
        wait->elements = 0;
}

struct ll_graph ll_graph_build(struct ll_actor *const *actors, int count)
{
    struct builder builder = {.graph = {.actors = actors, .actor_count = count},
                              .unseen = count,
                              .group_index = json_object(),
                              .shared_index = json_object()};
    for (int i = 0; i < count; i++)
        add_node(&builder);
    LL_ADD(builder.graph.nodes)->is_free = true;
    gather_groups(&builder);
    for (int i = 0; i < count; i++)
        LL_EACH (wait, actors[i]->waits)
            add_wait(&builder, i, wait);
    LL_EACH (group, builder.groups)
        free(group->members.items);
    free(builder.groups.items);
    free(builder.shared.items);
    free(builder.sole.items);
    json_decref(builder.group_index);
    json_decref(builder.shared_index);
    return builder.graph;
}

void ll_graph_free(struct ll_graph *graph)
{
    LL_EACH (node, graph->nodes) {
        free(node->out.items);
        free(node->in.items);
    }
    free(graph->nodes.items);
}
