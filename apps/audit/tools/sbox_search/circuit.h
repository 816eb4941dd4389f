/* A circuit for one S-box, with each node's value on all 64 inputs. */
#ifndef SBOX_SEARCH_CIRCUIT_H
#define SBOX_SEARCH_CIRCUIT_H

#include <stdbool.h>
#include <stdint.h>

enum { BOXES = 8, INPUTS = 6, OUTPUTS = 4, MAX_NODES = 64 };

/* What an instruction can do, which decides what a circuit costs. */
enum machine { THREE_INPUTS, TWO_INPUTS, MACHINES };

static inline int machine_inputs(enum machine machine)
{
    return machine == THREE_INPUTS ? 3 : 2;
}

/* Bit 4a + 2b + c of `table` is the result for inputs a, b and c. A gate with fewer than three
 * repeats its first input in the places that its table ignores. */
struct gate {
    uint8_t in[3], table;
};

/* The first nodes are the inputs; each gate comes after the nodes that it reads. */
struct circuit {
    enum machine machine;
    int box; /* from 0 */
    int count;
    uint8_t out[OUTPUTS]; /* each is an output or its complement */
    struct gate gates[MAX_NODES];
    uint64_t values[MAX_NODES];
};

static inline uint64_t gate_apply(unsigned table, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t half[4];
    for (int i = 0; i < 4; i++) {
        uint64_t low = -(uint64_t)(table >> 2 * i & 1), high = -(uint64_t)(table >> 2 * i >> 1 & 1);
        half[i] = low ^ ((low ^ high) & c);
    }
    uint64_t low = half[0] ^ ((half[0] ^ half[1]) & b), high = half[2] ^ ((half[2] ^ half[3]) & b);
    return low ^ ((low ^ high) & a);
}

static inline uint64_t gate_value(const struct gate *gate, const uint64_t *values)
{
    return gate_apply(gate->table, values[gate->in[0]], values[gate->in[1]], values[gate->in[2]]);
}

/* The table of a gate that passes on one of its inputs. */
static inline unsigned gate_passing(int input)
{
    return input == 0 ? 0xf0 : input == 1 ? 0xcc : 0xaa;
}

/* The table that does the same, given the complement of one input. */
static inline unsigned gate_with_complement(unsigned table, int input)
{
    unsigned high = gate_passing(input), by = 4 >> input;
    return (table & high) >> by | (table << by & high);
}

/* The entries of the table, among those where `input` is 0, that change with it. */
static inline unsigned gate_changes(const struct gate *gate, int input)
{
    return (gate->table ^ gate->table >> (4 >> input)) & ~gate_passing(input) & 0xff;
}

/* What output `output` of the box must be. */
uint64_t sbox_output(int box, int output);

void circuit_start(struct circuit *circuit, enum machine machine, int box);
int circuit_add(struct circuit *circuit, struct gate gate);
bool circuit_is_right(const struct circuit *circuit);

/* Copies the gates that the outputs need, in order, and works out their values. In `from` they may
 * be in any order. */
void circuit_tidy(const struct circuit *from, struct circuit *to);

/* For each output, the gate with a spare input that can take the XOR into the left half, or 0. */
void circuit_find_spare(const struct circuit *circuit, int spare[OUTPUTS]);

/* Instructions, the XORs into the left half included. */
int circuit_cost(const struct circuit *circuit);

#endif
