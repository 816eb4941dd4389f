/* The back end for one host: all regions in one shared mapping. */
#ifndef LULL_REMOTE_LOCAL_H
#define LULL_REMOTE_LOCAL_H

#include "remote/transport.h"

#include <sys/types.h>

struct ll_local {
    struct ll_transport transport;
    char *memory;
    size_t stride; /* from one rank's region to the next */
    pid_t *pids;
    uint64_t barriers;
};

static inline char *ll_local_place(const struct ll_local *local, int rank, uint64_t offset)
{
    return local->memory + rank * local->stride + offset;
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
