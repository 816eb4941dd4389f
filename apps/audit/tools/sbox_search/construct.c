/* Makes a first circuit: splits each output on an input until a gate over earlier nodes fits. */
#include "construct.h"

#include "fit.h"
#include "random.h"

/* Returns a node that meets the goal or its complement, or -1 when the circuit is full. `unused`
 * has a bit for each input that is still to split on. */
static int build(struct circuit *circuit, struct goal goal, unsigned unused, uint64_t *random)
{
    if (circuit->count > MAX_NODES - 2 * INPUTS)
        return -1;
    struct problem problem = {
        .circuit = circuit, .goal = goal, .pool = (1ull << circuit->count) - 1, .random = random};
    int node = fit_node(&problem);
    if (node >= 0)
        return node;
    struct fit fit;
    fit_prepare(&problem);
    if (fit_gates(&problem, 1, 0, &fit))
        return circuit_add(circuit, fit.outer);
    if (fit_gates(&problem, 2, 0, &fit)) {
        fit.outer.in[2] = circuit_add(circuit, fit.inner);
        return circuit_add(circuit, fit.outer);
    }

    int input;
    do
        input = random_below(random, INPUTS);
    while (!(unused >> input & 1));
    unused &= ~(1u << input);
    uint64_t side = circuit->values[input] ^ -(uint64_t)random_below(random, 2);
    struct goal near = {goal.on & side, goal.off & side};
    int base = near.on && near.off ? build(circuit, near, unused, random) : 0;
    if (base < 0)
        return -1;

    /* On the other side, a second node corrects the first. */
    uint64_t guess = near.on && near.off ? circuit->values[base] : 0;
    if ((guess & near.on) != near.on || guess & near.off)
        guess = ~guess;
    uint64_t wrong = (goal.on & ~guess) | (goal.off & guess), care = goal.on | goal.off;
    struct goal far = {wrong, care & ~side & ~wrong};
    int patch = far.on && far.off ? build(circuit, far, unused, random) : input;
    if (patch < 0)
        return -1;
    const uint64_t *values = circuit->values;
    uint8_t table = fit_table(goal, values[base], values[patch], values[input], random);
    return circuit_add(circuit, (struct gate){{base, patch, input}, table});
}

void construct(struct circuit *circuit, enum machine machine, int box, uint64_t *random)
{
    struct circuit draft;
    for (int done = 0; done < OUTPUTS;) {
        circuit_start(&draft, machine, box);
        int first = random_below(random, OUTPUTS);
        for (done = 0; done < OUTPUTS; done++) {
            int output = (first + done) % OUTPUTS;
            uint64_t wanted = sbox_output(box, output);
            int node = build(&draft, (struct goal){wanted, ~wanted}, (1 << INPUTS) - 1, random);
            if (node < 0)
                break;
            draft.out[output] = node;
        }
    }
    circuit_tidy(&draft, circuit);
}
