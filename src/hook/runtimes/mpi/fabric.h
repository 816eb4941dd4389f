/* The little of libfabric's binary interface that the MPI hook needs.
 * tests/hook/fabric_layout.c checks it against libfabric's headers. */
#ifndef LULL_HOOK_RUNTIMES_MPI_FABRIC_H
#define LULL_HOOK_RUNTIMES_MPI_FABRIC_H

#include <stdint.h>

/* A fabric, a domain or a completion queue. Its table of operations begins with its size. */
struct fabric_object {
    uintptr_t id[3];
    uintptr_t *operations;
};

/* Places in those tables. */
enum { FABRIC_OPEN_DOMAIN = 1, FABRIC_OPEN_QUEUE = 2, FABRIC_READ_QUEUE = 1 };

#endif
