/* Compiles only if the MPI hook's copy of libfabric's layouts matches its headers. */
#include "hook/runtimes/mpi/fabric.h"

#include <rdma/fi_domain.h>

#define SAME(ours, theirs) _Static_assert((ours) == (theirs), #theirs)
#define OPERATIONS offsetof(struct fabric_object, operations)

SAME(OPERATIONS, offsetof(struct fid_fabric, ops));
SAME(OPERATIONS, offsetof(struct fid_domain, ops));
SAME(OPERATIONS, offsetof(struct fid_cq, ops));
SAME(0, offsetof(struct fi_ops_fabric, size) + offsetof(struct fi_ops_domain, size) +
            offsetof(struct fi_ops_cq, size));
SAME(FABRIC_OPEN_DOMAIN * sizeof(uintptr_t), offsetof(struct fi_ops_fabric, domain));
SAME(FABRIC_OPEN_QUEUE * sizeof(uintptr_t), offsetof(struct fi_ops_domain, cq_open));
SAME(FABRIC_READ_QUEUE * sizeof(uintptr_t), offsetof(struct fi_ops_cq, read));
