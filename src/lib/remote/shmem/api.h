/* The calls of OpenSHMEM 1.5 that Lull uses. They take no handle, so these declarations fit every
 * library, and none's header is needed to build. */
#ifndef LULL_LIB_REMOTE_SHMEM_API_H
#define LULL_LIB_REMOTE_SHMEM_API_H

#include "lib/remote/loader.h"

#include <stddef.h>

#define LL_OSHMEM_LIBRARY "liboshmem.so.40" /* Open MPI's */
#define LL_SANDIA_LIBRARY "libsma.so.0"

/* The specification leaves the values open. Both libraries have the first; the second is Sandia's.
 */
enum { LL_SHMEM_THREAD_SERIALIZED = 2, LL_SANDIA_CMP_LT = 5 };

/* NOLINTBEGIN(readability-redundant-declaration): a test includes <shmem.h> too */
int shmem_init_thread(int requested, int *provided);
void shmem_query_thread(int *provided);
void shmem_finalize(void);
void shmem_global_exit(int status);
int shmem_my_pe(void);
int shmem_n_pes(void);
void *shmem_align(size_t alignment, size_t bytes);
void shmem_free(void *block);
void *shmem_ptr(const void *place, int pe);
void shmem_barrier_all(void);
void shmem_fence(void);
void shmem_quiet(void);
void shmem_putmem_nbi(void *to, const void *from, size_t bytes, int pe);
void shmem_getmem_nbi(void *to, const void *from, size_t bytes, int pe);
void shmem_getmem(void *to, const void *from, size_t bytes, int pe);

#define LL_SHMEM_DECLARE_ATOMICS(type, name)                                                      \
    typedef void ll_shmem_##name##_update(type *word, type value, int pe);                        \
    typedef type ll_shmem_##name##_fetch(type *word, type value, int pe);                         \
    typedef void ll_shmem_##name##_start(type *old, type *word, type value, int pe);              \
    ll_shmem_##name##_update LL_SHMEM_UPDATES(shmem_##name##_atomic_);                            \
    ll_shmem_##name##_fetch LL_SHMEM_FETCHES(shmem_##name##_atomic_, );                           \
    ll_shmem_##name##_start LL_SHMEM_FETCHES(shmem_##name##_atomic_, _nbi);                       \
    type shmem_##name##_atomic_fetch(const type *word, int pe);                                   \
    void shmem_##name##_atomic_fetch_nbi(type *old, const type *word, int pe);                    \
    type shmem_##name##_atomic_compare_swap(type *word, type expected, type value, int pe);       \
    void shmem_##name##_atomic_compare_swap_nbi(type *old, type *word, type expected, type value, \
                                                int pe);

// clang-format off
/* In the order of enum lull_op. */
#define LL_SHMEM_UPDATES(prefix) prefix##add, prefix##and, prefix##or, prefix##xor, prefix##set
#define LL_SHMEM_FETCHES(prefix, suffix) \
    prefix##fetch_add##suffix, prefix##fetch_and##suffix, prefix##fetch_or##suffix, \
    prefix##fetch_xor##suffix, prefix##swap##suffix

LL_SHMEM_DECLARE_ATOMICS(unsigned, uint)
LL_SHMEM_DECLARE_ATOMICS(unsigned long, ulong)
_Static_assert(sizeof(unsigned) == 4 && sizeof(unsigned long) == 8, "the two widths");
/* NOLINTEND(readability-redundant-declaration) */

#define LL_SHMEM_BOTH(X, name) X(shmem_uint_atomic_##name) X(shmem_ulong_atomic_##name)
#define LL_SHMEM_FUNCTIONS(X) \
    X(shmem_init_thread) X(shmem_query_thread) X(shmem_my_pe) X(shmem_n_pes) X(shmem_align) \
    X(shmem_free) X(shmem_ptr) X(shmem_barrier_all) X(shmem_fence) X(shmem_quiet) \
    X(shmem_putmem_nbi) X(shmem_getmem_nbi) X(shmem_getmem) LL_SHMEM_BOTH(X, add) \
    LL_SHMEM_BOTH(X, and) LL_SHMEM_BOTH(X, or) LL_SHMEM_BOTH(X, xor) LL_SHMEM_BOTH(X, set) \
    LL_SHMEM_BOTH(X, fetch_add) LL_SHMEM_BOTH(X, swap) LL_SHMEM_BOTH(X, fetch) \
    X(shmem_ulong_atomic_compare_swap)
/* These stay NULL on Open MPI. Its release 4.1 has no nonblocking fetch, its fetching and, or and
 * xor give wrong results, and its 32-bit compare-and-swap overruns the stack. */
#define LL_SANDIA_FUNCTIONS(X) \
    X(shmem_finalize) X(shmem_global_exit) X(shmem_uint_atomic_compare_swap) \
    LL_SHMEM_BOTH(X, fetch_and) LL_SHMEM_BOTH(X, fetch_or) LL_SHMEM_BOTH(X, fetch_xor) \
    LL_SHMEM_BOTH(X, fetch_add_nbi) LL_SHMEM_BOTH(X, fetch_and_nbi) LL_SHMEM_BOTH(X, fetch_or_nbi) \
    LL_SHMEM_BOTH(X, fetch_xor_nbi) LL_SHMEM_BOTH(X, swap_nbi) LL_SHMEM_BOTH(X, fetch_nbi) \
    LL_SHMEM_BOTH(X, compare_swap_nbi)
// clang-format on

struct ll_shmem_functions {
    LL_SHMEM_FUNCTIONS(LL_DECLARE_FUNCTION)
    LL_SANDIA_FUNCTIONS(LL_DECLARE_FUNCTION)
    /* OpenSHMEM has no call that only answers peers. Each library has one of these for it. */
    int (*opal_progress)(void);
    int (*shmem_uint_test)(unsigned *word, int comparison, unsigned value);
};

#endif
