/* Builds, checks and prices circuits. */
#include "circuit.h"

#include "formats/des/tables.h"
#include "formula.h"

#include <string.h>

uint64_t sbox_output(int box, int output)
{
    static const uint8_t boxes[BOXES][64] = DES_S;
    uint64_t value = 0;
    for (int bits = 0; bits < 64; bits++)
        value |= (uint64_t)(boxes[box][DES_S_INDEX(bits)] >> (3 - output) & 1) << bits;
    return value;
}

void circuit_start(struct circuit *circuit, enum machine machine, int box)
{
    static const uint64_t inputs[INPUTS] = {0xffffffff00000000, 0xffff0000ffff0000,
                                            0xff00ff00ff00ff00, 0xf0f0f0f0f0f0f0f0,
                                            0xcccccccccccccccc, 0xaaaaaaaaaaaaaaaa};
    circuit->machine = machine;
    circuit->box = box;
    circuit->count = INPUTS;
    memcpy(circuit->values, inputs, sizeof inputs);
}

int circuit_add(struct circuit *circuit, struct gate gate)
{
    circuit->gates[circuit->count] = gate;
    circuit->values[circuit->count] = gate_value(&gate, circuit->values);
    return circuit->count++;
}

static int inputs_used(const struct gate *gate)
{
    return !!gate_changes(gate, 0) + !!gate_changes(gate, 1) + !!gate_changes(gate, 2);
}

bool circuit_is_right(const struct circuit *circuit)
{
    for (int output = 0; output < OUTPUTS; output++) {
        uint64_t wrong = circuit->values[circuit->out[output]] ^ sbox_output(circuit->box, output);
        if (wrong && ~wrong)
            return false;
    }
    return true;
}

/* `moved` holds each node's new number plus one. */
static int copy_cone(const struct circuit *from, int node, uint8_t *moved, struct circuit *to)
{
    if (moved[node])
        return moved[node] - 1;
    struct gate gate = from->gates[node];
    int filler = 0;
    for (int i = 2; i >= 0; i--)
        if (gate_changes(&gate, i))
            filler = gate.in[i] = copy_cone(from, gate.in[i], moved, to);
    for (int i = 0; i < 3; i++)
        if (!gate_changes(&gate, i))
            gate.in[i] = filler;
    moved[node] = circuit_add(to, gate) + 1;
    return moved[node] - 1;
}

void circuit_tidy(const struct circuit *from, struct circuit *to)
{
    uint8_t moved[MAX_NODES] = {1, 2, 3, 4, 5, 6};
    circuit_start(to, from->machine, from->box);
    for (int output = 0; output < OUTPUTS; output++)
        to->out[output] = copy_cone(from, from->out[output], moved, to);
}

/* The left half may enter wherever it reaches the output through XORs alone, and reaches nothing
 * else. */
static int find_spare(const struct circuit *circuit, const uint8_t *readers, int node)
{
    if (node < INPUTS || readers[node] > 1)
        return 0;
    const struct gate *gate = &circuit->gates[node];
    if (inputs_used(gate) < 3)
        return node;
    int spare = 0;
    for (int i = 0; i < 3 && !spare; i++)
        if ((gate_changes(gate, i) | gate_passing(i)) == 0xff)
            spare = find_spare(circuit, readers, gate->in[i]);
    return spare;
}

void circuit_find_spare(const struct circuit *circuit, int spare[OUTPUTS])
{
    uint8_t readers[MAX_NODES] = {0};
    for (int node = INPUTS; node < circuit->count; node++)
        for (int i = 0; i < 3; i++)
            readers[circuit->gates[node].in[i]] += !!gate_changes(&circuit->gates[node], i);
    for (int output = 0; output < OUTPUTS; output++)
        readers[circuit->out[output]]++;
    for (int output = 0; output < OUTPUTS; output++)
        spare[output] = find_spare(circuit, readers, circuit->out[output]);
}

static int cost_with_two_inputs(const struct circuit *circuit)
{
    static const uint8_t boxes[BOXES][64] = DES_S;
    /* Each output that is 1 on input 0 takes a NOT. */
    int cost = OUTPUTS + __builtin_popcount(boxes[circuit->box][0]);
    for (int node = INPUTS; node < circuit->count; node++)
        cost += formula_cost(formula_table(circuit, node));
    return cost;
}

int circuit_cost(const struct circuit *circuit)
{
    if (circuit->machine == TWO_INPUTS)
        return cost_with_two_inputs(circuit);
    int spare[OUTPUTS] = {0}, cost = circuit->count - INPUTS;
    circuit_find_spare(circuit, spare);
    for (int output = 0; output < OUTPUTS; output++)
        cost += !spare[output];
    return cost;
}
