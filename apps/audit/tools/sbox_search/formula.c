/* Finds the shortest expression for each table by combining shorter ones. */
#include "formula.h"

enum { UNKNOWN = 99, OPERATIONS = 4 };

static const char *const symbols[OPERATIONS] = {" & ", " | ", " ^ ", " & ~"};

static struct formula {
    uint8_t cost, operation, left, right;
} formulas[256];

static bool combine(unsigned left, unsigned right)
{
    const unsigned results[OPERATIONS] = {left & right, left | right, left ^ right, left & ~right};
    int cost = formulas[left].cost + formulas[right].cost + 1;
    bool improved = false;
    for (int operation = 0; operation < OPERATIONS; operation++) {
        if (cost >= formulas[results[operation]].cost)
            continue;
        formulas[results[operation]] = (struct formula){cost, operation, left, right};
        improved = true;
    }
    return improved;
}

void formula_start(void)
{
    for (unsigned table = 0; table < 256; table++)
        formulas[table].cost = UNKNOWN;
    for (int input = 0; input < 3; input++)
        formulas[gate_passing(input)].cost = 0;
    for (bool improved = true; improved;) {
        improved = false;
        for (unsigned pair = 0; pair < 256 * 256; pair++)
            improved |= combine(pair / 256, pair % 256);
    }
}

unsigned formula_table(const struct circuit *circuit, int node)
{
    const struct gate *gate = &circuit->gates[node];
    unsigned table = gate->table;
    for (int i = 0; i < 3; i++)
        if (circuit->values[gate->in[i]] & 1)
            table = gate_with_complement(table, i);
    return table & 1 ? table ^ 0xff : table;
}

int formula_cost(unsigned table)
{
    return formulas[table].cost;
}

static void print_operand(FILE *file, unsigned table, const char *const names[3])
{
    fputs(formulas[table].cost ? "(" : "", file);
    formula_print(file, table, names);
    fputs(formulas[table].cost ? ")" : "", file);
}

void formula_print(FILE *file, unsigned table, const char *const names[3])
{
    const struct formula *formula = &formulas[table];
    if (!formula->cost) {
        fputs(names[table == gate_passing(0) ? 0 : table == gate_passing(1) ? 1 : 2], file);
        return;
    }
    print_operand(file, formula->left, names);
    fputs(symbols[formula->operation], file);
    print_operand(file, formula->right, names);
}
