/* A stand-in for Sandia's libsma.so.0, which no distribution packages. It has that library's rules
 * for starting and ending, and gives a nonblocking fetch's result only at the next quiet. The heaps
 * lie in a file in the working folder. */
#include "lib/remote/direct.h"
#include "lib/remote/shmem/api.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fputs("stand-in: not true: " #condition "\n", stderr), abort()))

enum { HEAP_BYTES = 32 << 20, MOST_STARTED = 65536 };

int shmem_uint_test(unsigned *word, int comparison, unsigned value);
/* NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
extern char __data_start[] __attribute__((weak)), _end[] __attribute__((weak));
static struct team {
    int my_pe, start, stride, size;
} world;
struct team *SHMEM_TEAM_WORLD = &world;

/* Each begins with the count of barriers that its rank has entered. */
static char *heaps;
static size_t allocated = 64;
static bool finalized;
static struct {
    void *old;
    uint64_t value;
    int width;
} started[MOST_STARTED];
static int started_count;

static char *heap_of(int pe)
{
    REQUIRE(heaps && !finalized);
    return heaps + (size_t)pe * HEAP_BYTES;
}

static void *at(const void *place, int pe)
{
    size_t offset = (const char *)place - heap_of(world.my_pe);
    REQUIRE(offset < allocated);
    return heap_of(pe) + offset;
}

static void at_exit(void)
{
    if (!finalized)
        fputs("shutting down without a call to shmem_finalize\n", stderr);
    shmem_finalize();
}

static int number(const char *variable, int otherwise)
{
    const char *text = getenv(variable);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

int shmem_init_thread(int requested, int *provided)
{
    REQUIRE(!heaps && __data_start && (uintptr_t)_end - (uintptr_t)__data_start < 1 << 30);
    world = (struct team){number("PMI_RANK", 0), 0, 1, number("PMI_SIZE", 1)};
    size_t bytes = (size_t)world.size * HEAP_BYTES;
    int fd = open("heaps", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    REQUIRE(!ftruncate(fd, (off_t)bytes));
    heaps = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    *provided = requested;
    return close(fd) || atexit(at_exit);
}

void shmem_query_thread(int *provided)
{
    *provided = LL_SHMEM_THREAD_SERIALIZED;
}

void shmem_finalize(void)
{
    if (!finalized)
        shmem_barrier_all();
    finalized = true;
}

void shmem_global_exit(int status)
{
    (void)status;
    raise(SIGKILL);
}

int shmem_my_pe(void)
{
    REQUIRE(heaps);
    return world.my_pe;
}

int shmem_n_pes(void)
{
    REQUIRE(heaps);
    return world.size;
}

void *shmem_align(size_t alignment, size_t bytes)
{
    size_t offset = (allocated + alignment - 1) / alignment * alignment;
    allocated = offset + bytes;
    REQUIRE(allocated <= HEAP_BYTES);
    shmem_barrier_all();
    return heap_of(world.my_pe) + offset;
}

void shmem_free(void *block)
{
    (void)block;
    shmem_barrier_all();
}

void *shmem_ptr(const void *place, int pe)
{
    return pe == world.my_pe ? at(place, pe) : NULL;
}

void shmem_quiet(void)
{
    for (int i = 0; i < started_count; i++)
        ll_store_word(started[i].old, started[i].value, started[i].width);
    started_count = 0;
}

void shmem_fence(void)
{
}

void shmem_barrier_all(void)
{
    shmem_quiet();
    uint64_t entered = ++*(_Atomic uint64_t *)heap_of(world.my_pe);
    for (int pe = 0; pe < world.size; pe++)
        while (*(_Atomic uint64_t *)heap_of(pe) < entered)
            usleep(50);
}

void shmem_putmem_nbi(void *to, const void *from, size_t bytes, int pe)
{
    memmove(at(to, pe), from, bytes);
}

void shmem_getmem(void *to, const void *from, size_t bytes, int pe)
{
    memmove(to, at(from, pe), bytes);
}

void shmem_getmem_nbi(void *to, const void *from, size_t bytes, int pe)
{
    shmem_getmem(to, from, bytes, pe);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
int shmem_uint_test(unsigned *word, int comparison, unsigned value)
{
    REQUIRE(comparison == LL_SANDIA_CMP_LT);
    return *(unsigned *)at(word, world.my_pe) < value;
}

static void give_later(void *old, uint64_t value, int width)
{
    REQUIRE(started_count < MOST_STARTED);
    started[started_count].old = old;
    started[started_count].value = value;
    started[started_count++].width = width;
}

#define DEFINE_OPERATION(type, prefix, op, update, fetch)                           \
    type prefix##fetch(type *word, type value, int pe)                              \
    {                                                                               \
        return (type)ll_processor_atomic(op, sizeof value, at(word, pe), value, 0); \
    }                                                                               \
    void prefix##update(type *word, type value, int pe)                             \
    {                                                                               \
        prefix##fetch(word, value, pe);                                             \
    }                                                                               \
    void prefix##fetch##_nbi(type *old, type *word, type value, int pe)             \
    {                                                                               \
        give_later(old, prefix##fetch(word, value, pe), sizeof value);              \
    }

#define DEFINE_ATOMICS(type, prefix)                                                         \
    DEFINE_OPERATION(type, prefix, LULL_ADD, add, fetch_add)                                 \
    DEFINE_OPERATION(type, prefix, LULL_AND, and, fetch_and)                                 \
    DEFINE_OPERATION(type, prefix, LULL_OR, or, fetch_or)                                    \
    DEFINE_OPERATION(type, prefix, LULL_XOR, xor, fetch_xor)                                 \
    DEFINE_OPERATION(type, prefix, LULL_SWAP, set, swap)                                     \
    type prefix##fetch(const type *word, int pe)                                             \
    {                                                                                        \
        return (type)ll_processor_atomic(LULL_READ, sizeof *word, at(word, pe), 0, 0);       \
    }                                                                                        \
    void prefix##fetch_nbi(type *old, const type *word, int pe)                              \
    {                                                                                        \
        give_later(old, prefix##fetch(word, pe), sizeof *word);                              \
    }                                                                                        \
    type prefix##compare_swap(type *word, type expected, type value, int pe)                 \
    {                                                                                        \
        return (type)ll_processor_atomic(LL_COMPARE_SWAP, sizeof value, at(word, pe), value, \
                                         expected);                                          \
    }                                                                                        \
    void prefix##compare_swap_nbi(type *old, type *word, type expected, type value, int pe)  \
    {                                                                                        \
        give_later(old, prefix##compare_swap(word, expected, value, pe), sizeof value);      \
    }

DEFINE_ATOMICS(unsigned, shmem_uint_atomic_)
DEFINE_ATOMICS(unsigned long, shmem_ulong_atomic_)
