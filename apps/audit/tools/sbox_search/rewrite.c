/* Resubstitution: a node need only keep its value on the inputs where an output can see it, and
 * may be made from any nodes that do not depend on it. */
#include "rewrite.h"

#include "fit.h"
#include "random.h"

#include <string.h>
enum { BAN_PERCENT = 80, TWO_GATES_PERCENT = 40 };

static uint64_t nodes_read(const struct gate *gate)
{
    return 1ull << gate->in[0] | 1ull << gate->in[1] | 1ull << gate->in[2];
}

/* Flips the node to see where that matters, and pools the nodes that the flip cannot reach. */
static void find_goal(struct problem *problem, int node)
{
    const struct circuit *circuit = problem->circuit;
    uint64_t flipped[MAX_NODES], care = 0, reached = 1ull << node;
    memcpy(flipped, circuit->values, sizeof flipped);
    flipped[node] = ~flipped[node];
    for (int i = node + 1; i < circuit->count; i++) {
        if (!(nodes_read(&circuit->gates[i]) & reached))
            continue;
        reached |= 1ull << i;
        flipped[i] = gate_value(&circuit->gates[i], flipped);
    }
    for (int output = 0; output < OUTPUTS; output++)
        care |= flipped[circuit->out[output]] ^ circuit->values[circuit->out[output]];
    problem->goal = (struct goal){circuit->values[node] & care, ~circuit->values[node] & care};
    problem->pool = ((1ull << circuit->count) - 1) & ~reached;
}

/* Fills in `keeps`. Returns how many gates serve this node alone. */
static int find_dependants(struct problem *problem, int node)
{
    const struct circuit *circuit = problem->circuit;
    uint64_t needed = 0;
    for (int output = 0; output < OUTPUTS; output++)
        needed |= 1ull << circuit->out[output];
    int count = 0;
    for (int i = circuit->count - 1; i >= INPUTS; i--)
        needed |= i != node && needed >> i & 1 ? nodes_read(&circuit->gates[i]) : 0;
    for (int i = 0; i < circuit->count; i++) {
        const uint8_t *in = circuit->gates[i].in;
        uint64_t *keeps = problem->keeps;
        keeps[i] = 0;
        if (i < INPUTS || needed >> i & 1)
            continue;
        keeps[i] = 1ull << i | keeps[in[0]] | keeps[in[1]] | keeps[in[2]];
        count++;
    }
    return count;
}

/* Makes the node's readers read another, or its complement. */
static void replace(struct circuit *circuit, int node, int other, bool complement)
{
    for (int output = 0; output < OUTPUTS; output++)
        if (circuit->out[output] == node)
            circuit->out[output] = other;
    for (int reader = node + 1; reader < circuit->count; reader++) {
        struct gate *gate = &circuit->gates[reader];
        for (int i = 0; i < 3; i++) {
            if (gate->in[i] != node)
                continue;
            gate->in[i] = other;
            if (complement)
                gate->table = gate_with_complement(gate->table, i);
        }
    }
}

bool rewrite(const struct circuit *from, struct circuit *to, int growth, uint64_t *random)
{
    int node = INPUTS + random_below(random, from->count - INPUTS);
    struct problem problem;
    problem.circuit = from;
    problem.random = random;
    find_goal(&problem, node);
    struct circuit draft = *from;
    int other = fit_node(&problem);
    if (other >= 0) {
        uint64_t value = from->values[other];
        replace(&draft, node, other, (problem.goal.on & ~value) | (problem.goal.off & value));
        circuit_tidy(&draft, to);
        return true;
    }

    /* Without one of its present inputs, the node cannot come out as it was. */
    if (random_below(random, 100) < BAN_PERCENT)
        problem.pool &= ~(1ull << from->gates[node].in[random_below(random, 3)]);
    int room = find_dependants(&problem, node) + growth;
    struct fit fit;
    fit_prepare(&problem);
    bool two = room && from->count < MAX_NODES - 1 && random_below(random, 100) < TWO_GATES_PERCENT;
    if (two && fit_gates(&problem, 2, room - 1, &fit))
        fit.outer.in[2] = circuit_add(&draft, fit.inner);
    else if (!fit_gates(&problem, 1, room, &fit))
        return false;
    draft.gates[node] = fit.outer;
    circuit_tidy(&draft, to);
    return true;
}
