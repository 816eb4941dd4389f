/* Finds one or two gates, over given nodes, for a function that matters on some inputs only. */
#ifndef SBOX_SEARCH_FIT_H
#define SBOX_SEARCH_FIT_H

#include "circuit.h"

/* The inputs on which a function must be 1, and must be 0. */
struct goal {
    uint64_t on, off;
};

enum { MAX_CLAUSES = 128 };

/* Sets of nodes are bits. */
struct problem {
    const struct circuit *circuit;
    struct goal goal;
    uint64_t pool;             /* the nodes that new gates may read */
    uint64_t keeps[MAX_NODES]; /* the nodes that would go, but stay if this one is read */
    uint64_t *random;

    uint64_t columns[64]; /* for each input, the nodes that are 1 on it */
    /* Each holds the nodes that tell one input of `on` from one of `off`: one must be read. */
    uint64_t clauses[MAX_CLAUSES];
    int clause_count;
};

/* If there are two gates, the outer one's last input is for the inner one. */
struct fit {
    struct gate outer, inner;
};

/* A node of the pool that meets the goal or its complement, or -1. */
int fit_node(const struct problem *problem);

/* Works out the clauses. Comes before fit_gates(). */
void fit_prepare(struct problem *problem);

/* Chooses at random among the fits of `gates` gates, favouring those that keep few nodes. None
 * keeps more than `most_kept`. */
bool fit_gates(const struct problem *problem, int gates, int most_kept, struct fit *fit);

/* The table that meets the goal from these values, which must be able to. Entries that do not
 * matter are random. Pass 0 for an input that the table should ignore. */
uint8_t fit_table(struct goal goal, uint64_t a, uint64_t b, uint64_t c, uint64_t *random);

#endif
