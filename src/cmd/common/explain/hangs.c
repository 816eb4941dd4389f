/* Why a job is stuck, in words. */
#include "cmd/common/explain/hangs.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/common/explain/cycles.h"

#include <string.h>

/* A shorter wait is the everyday kind. */
#define NOTABLE_WAIT (100 * LL_MS)
/* A waiting rank looks for its message far more often than this. */
#define UNRESPONSIVE (2 * LL_S)
#define NOTABLE_STALL LL_S
enum { RANKS_DESCRIBED = 3, MOST_CYCLES = 16 };

struct inquiry {
    struct ll_graph graph;
    ll_run_findings *findings;
    int launches;
    bool past;
    int64_t latest; /* turn of any rank */
    int *marks, mark;
};

static const char *tense(const struct inquiry *inquiry, const char *present, const char *past)
{
    return inquiry->past ? past : present;
}

static struct ll_run_finding *begin(const struct inquiry *inquiry, const char *id,
                                    const char *advice, const ll_ranks *nodes)
{
    struct ll_run_finding *finding = ll_finding_add(inquiry->findings, id, advice, "%s", "");
    finding->launch = (*inquiry->graph.actors)->launch;
    if (inquiry->launches > 1)
        ll_finding_say(finding, "In launch %d, ", finding->launch);
    LL_EACH (node, *nodes)
        *LL_ADD(finding->ranks) = inquiry->graph.actors[*node]->rank;
    return finding;
}

static struct ll_rank_set ranks_of(const struct inquiry *inquiry, const ll_ranks *nodes)
{
    ll_ranks ranks = {0};
    LL_EACH (node, *nodes)
        *LL_ADD(ranks) = inquiry->graph.actors[*node]->rank;
    struct ll_rank_set set = ll_rank_set_of(&ranks);
    free(ranks.items);
    return set;
}

static void describe(const struct inquiry *inquiry, struct ll_run_finding *finding, int node)
{
    const struct ll_actor *actor = inquiry->graph.actors[node];
    const struct ll_pending *wait = actor->waits.items;
    struct ll_whom whom = ll_pending_whom(wait);
    ll_finding_say(finding, " Rank %d %s waited %s in %s%s%.200s%s%s.", actor->rank,
                   tense(inquiry, "has", "had"), ll_time_label(wait->length).text,
                   wait->source->call, *wait->source->label ? " at " : "", wait->source->label,
                   *whom.text ? ", for " : "", whom.text);
}

/* The actors that wait for these, at first hand or further. Free `items`. */
static ll_ranks waiters_of(struct inquiry *inquiry, const int *nodes, size_t count)
{
    ll_ranks queue = {0}, waiters = {0};
    inquiry->mark++;
    for (size_t i = 0; i < count; i++)
        inquiry->marks[*LL_ADD(queue) = nodes[i]] = inquiry->mark;
    for (size_t i = 0; i < queue.count; i++) {
        LL_EACH (from, inquiry->graph.nodes.items[queue.items[i]].in) {
            bool is_actor = *from < inquiry->graph.actor_count;
            if (inquiry->marks[*from] == inquiry->mark ||
                (is_actor && !ll_actor_wait(inquiry->graph.actors[*from])))
                continue;
            inquiry->marks[*LL_ADD(queue) = *from] = inquiry->mark;
            if (is_actor)
                *LL_ADD(waiters) = *from;
        }
    }
    free(queue.items);
    return waiters;
}

static void add_cycle(struct inquiry *inquiry, const ll_ranks *cycle, bool sure)
{
    struct ll_run_finding *finding = begin(
        inquiry, sure ? "deadlock" : "stalled",
        sure ? "None of them can go on. Check the peers, the tags and the order of these calls."
             : "Lull cannot rule out that another thread or rank will yet end these waits.",
        cycle);
    struct ll_rank_set ranks = ranks_of(inquiry, cycle);
    bool many = ranks.count > 1;
    ll_finding_say(finding,
                   sure ? "%s %s in a deadlock, waiting for %s." : "%s %s to be waiting for %s.",
                   ll_ranks_phrase(&ranks).text,
                   sure ? tense(inquiry, many ? "are" : "is", many ? "were" : "was")
                        : tense(inquiry, many ? "seem" : "seems", "seemed"),
                   many ? "each other" : "itself");
    for (size_t i = 0; i < cycle->count && i < RANKS_DESCRIBED; i++)
        describe(inquiry, finding, cycle->items[i]);
    ll_ranks others = waiters_of(inquiry, cycle->items, cycle->count);
    ranks = ranks_of(inquiry, &others);
    if (others.count)
        ll_finding_say(finding, " %s %s held up in turn.", ll_ranks_phrase(&ranks).text,
                       ranks.count > 1 ? tense(inquiry, "are", "were")
                                       : tense(inquiry, "is", "was"));
    free(others.items);
}

static void find_cycles(struct inquiry *inquiry, bool sure)
{
    ll_cycles cycles = ll_find_cycles(&inquiry->graph, sure);
    LL_EACH (cycle, cycles) {
        if (cycle < cycles.items + MOST_CYCLES)
            add_cycle(inquiry, cycle, sure);
        free(cycle->items);
    }
    free(cycles.items);
}

/* What it does instead of waiting for a rank, to follow "which"; NULL if that is what it does. */
static const char *occupation(const struct inquiry *inquiry, const struct ll_actor *actor)
{
    const struct ll_pending *wait = ll_actor_wait(actor);
    if (actor->left)
        return tense(inquiry, "has already finalized", "had already finalized");
    if (actor->life == LL_ENDED)
        return tense(inquiry, "has ended without finalizing", "had ended without finalizing");
    if (actor->life == LL_STOPPED)
        return "is stopped by a signal or a debugger";
    if (!wait)
        return tense(inquiry, "is busy with something else",
                     "was busy with something else, or dead");
    if (!wait->needs.count)
        return tense(inquiry, "waits for no other rank", "waited for no other rank");
    if (inquiry->latest - wait->seen > UNRESPONSIVE)
        return tense(inquiry, "no longer looks for messages", "had ceased to look for messages");
    return NULL;
}

static void add_root(struct inquiry *inquiry, const ll_ranks *roots)
{
    struct ll_actor *const *actors = inquiry->graph.actors;
    ll_ranks waiters = waiters_of(inquiry, roots->items, roots->count);
    const int *longest = waiters.items;
    LL_EACH (node, waiters)
        if (actors[*node]->waits.items->length > actors[*longest]->waits.items->length)
            longest = node;
    /* A master that waits for any of many workers has no one to blame. */
    if (longest && waiters.count >= roots->count &&
        actors[*longest]->waits.items->length >= NOTABLE_WAIT) {
        const struct ll_actor *root = actors[*roots->items];
        struct ll_rank_set from = ranks_of(inquiry, &waiters), to = ranks_of(inquiry, roots);
        bool is_busy = root->life == LL_RUNS && !root->left && !ll_actor_wait(root);
        struct ll_run_finding *finding = begin(
            inquiry, "root-cause",
            is_busy ? "If it stays so, a debugger or a profiler on its pid shows what it does."
                    : "",
            roots);
        ll_finding_say(finding, "%s %s for %s", ll_ranks_phrase(&from).text,
                       tense(inquiry, from.count > 1 ? "wait" : "waits", "waited"),
                       ll_ranks_phrase(&to).text);
        if (to.count > 1)
            ll_finding_say(finding, ", such as rank %d", root->rank);
        ll_finding_say(finding, " (pid %d), which %s.", root->pid, occupation(inquiry, root));
        describe(inquiry, finding, ll_actor_wait(root) ? *roots->items : *longest);
    }
    free(waiters.items);
}

static void find_root(struct inquiry *inquiry)
{
    ll_ranks roots = {0};
    size_t most = 1;
    for (int node = 0; node < inquiry->graph.actor_count; node++) {
        if (!occupation(inquiry, inquiry->graph.actors[node]))
            continue;
        ll_ranks waiters = waiters_of(inquiry, &node, 1);
        if (waiters.count > most)
            roots.count = 0;
        if (waiters.count >= most) {
            most = waiters.count;
            *LL_ADD(roots) = node;
        }
        free(waiters.items);
    }
    if (roots.count)
        add_root(inquiry, &roots);
    free(roots.items);
}

static void find_stall(struct inquiry *inquiry)
{
    const struct ll_graph *graph = &inquiry->graph;
    ll_ranks all = {0};
    for (int node = 0; node < graph->actor_count; node++)
        *LL_ADD(all) = node;
    if (ll_silence_beyond_doubt(graph, all.items, all.count) >= NOTABLE_STALL) {
        bool whole = graph->actor_count >= (*graph->actors)->world;
        struct ll_run_finding *finding = begin(
            inquiry, "stalled",
            whole
                ? "Lull cannot rule out that another thread, a file or a process from outside "
                  "will end these waits."
                : "To see the other hosts' ranks, run the job with --out on a shared file system.",
            &(ll_ranks){0});
        ll_finding_say(finding, "every rank%s %s, and Lull %s no data move.",
                       whole ? "" : " that can be seen from here",
                       tense(inquiry, "waits", "waited"), tense(inquiry, "sees", "saw"));
        for (int node = 0; node < graph->actor_count && node < RANKS_DESCRIBED; node++)
            describe(inquiry, finding, node);
    }
    free(all.items);
}

static void inquire(struct ll_actor *const *actors, int count, int launches,
                    ll_run_findings *findings)
{
    struct inquiry inquiry = {.findings = findings, .launches = launches, .past = true};
    for (int i = 0; i < count; i++) {
        inquiry.past &= actors[i]->life >= LL_ENDED;
        LL_EACH (wait, actors[i]->waits)
            inquiry.latest = ll_max(inquiry.latest, wait->seen);
    }
    if (!inquiry.latest)
        return;
    inquiry.graph = ll_graph_build(actors, count);
    inquiry.marks = ll_or_die(calloc(inquiry.graph.nodes.count, sizeof *inquiry.marks));
    size_t before = findings->count;
    find_cycles(&inquiry, true);
    if (findings->count == before)
        find_root(&inquiry);
    if (findings->count == before)
        find_cycles(&inquiry, false);
    if (findings->count == before)
        find_stall(&inquiry);
    free(inquiry.marks);
    ll_graph_free(&inquiry.graph);
}

void ll_find_hangs(const ll_actors *actors, int launches, ll_run_findings *findings)
{
    for (size_t first = 0, end = 0; first < actors->count; first = end) {
        int launch = actors->items[first]->launch;
        while (end < actors->count && actors->items[end]->launch == launch)
            end++;
        if (launch)
            inquire(actors->items + first, (int)(end - first), launches, findings);
    }
}
