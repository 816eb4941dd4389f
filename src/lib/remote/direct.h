/* Operations by the processor itself, for back ends that have every region mapped. They are atomic
 * only among themselves, so all ranks use them or none does. */
#ifndef LULL_LIB_REMOTE_DIRECT_H
#define LULL_LIB_REMOTE_DIRECT_H

#include "lib/remote/transport.h"

/* Such a back end begins with this. */
struct ll_direct {
    struct ll_transport transport;
    char **regions; /* by rank, or NULL; the back end fills and frees it */
};

int ll_direct_allocate(struct ll_direct *direct);

int ll_direct_update(struct ll_transport *transport, int op, int rank, uint64_t offset,
                     uint64_t value, int width);
int ll_direct_fetch(struct ll_transport *transport, struct ll_fetch request, uint64_t offset,
                    uint64_t value, void *old);
int ll_direct_copy(struct ll_transport *transport, const struct ll_copy *request);
int ll_direct_quiet(struct ll_transport *transport);

/* For a struct ll_transport_ops. */
#define LL_DIRECT_OPS                                                             \
    .update = ll_direct_update, .fetch = ll_direct_fetch, .copy = ll_direct_copy, \
    .fence = ll_direct_quiet, .quiet = ll_direct_quiet

static inline char *ll_direct_place(const struct ll_transport *transport, int rank, uint64_t offset)
{
    return ((const struct ll_direct *)transport)->regions[rank] + offset;
}

#define LL_DEFINE_PROCESSOR_ATOMIC(name, type)                                           \
    static inline type name(int op, type *word, type value, type expected)               \
    {                                                                                    \
        switch (op) {                                                                    \
        case LULL_ADD:                                                                   \
            return __atomic_fetch_add(word, value, __ATOMIC_SEQ_CST);                    \
        case LULL_AND:                                                                   \
            return __atomic_fetch_and(word, value, __ATOMIC_SEQ_CST);                    \
        case LULL_OR:                                                                    \
            return __atomic_fetch_or(word, value, __ATOMIC_SEQ_CST);                     \
        case LULL_XOR:                                                                   \
            return __atomic_fetch_xor(word, value, __ATOMIC_SEQ_CST);                    \
        case LULL_SWAP:                                                                  \
            return __atomic_exchange_n(word, value, __ATOMIC_SEQ_CST);                   \
        case LULL_READ:                                                                  \
            return __atomic_load_n(word, __ATOMIC_SEQ_CST);                              \
        default:                                                                         \
            __atomic_compare_exchange_n(word, &expected, value, false, __ATOMIC_SEQ_CST, \
                                        __ATOMIC_SEQ_CST);                               \
            return expected;                                                             \
        }                                                                                \
    }

LL_DEFINE_PROCESSOR_ATOMIC(ll_processor_atomic32, uint32_t)
LL_DEFINE_PROCESSOR_ATOMIC(ll_processor_atomic64, uint64_t)

/* Returns the word's old value. */
static inline uint64_t ll_processor_atomic(int op, int width, void *word, uint64_t value,
                                           uint64_t expected)
{
    return width == 4 ? ll_processor_atomic32(op, word, (uint32_t)value, (uint32_t)expected)
                      : ll_processor_atomic64(op, word, value, expected);
}

#endif
