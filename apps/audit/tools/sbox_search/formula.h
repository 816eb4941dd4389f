/* Gates as C expressions, for machines whose instructions have two inputs. */
#ifndef SBOX_SEARCH_FORMULA_H
#define SBOX_SEARCH_FORMULA_H

#include "circuit.h"

#include <stdio.h>

/* Comes before any other call. */
void formula_start(void);

/* The gate's table once every node is complemented, if need be, to be 0 on input 0. Such a table
 * needs only AND, OR, XOR and AND-NOT. */
unsigned formula_table(const struct circuit *circuit, int node);

int formula_cost(unsigned table);
void formula_print(FILE *file, unsigned table, const char *const names[3]);

#endif
