/* The host memory that all threads share for Argon2. */
#include "formats/argon2/pool.h"

#include "support/error.h"

#include <lull/device.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { PAGE = 4096, HUGE_PAGE = 2 << 20, SPARE_BYTES = 32 << 20 };

static struct {
    pthread_mutex_t lock;
    pthread_cond_t returned;
    struct audit_area *idle;
    uint64_t mapped_bytes; /* idle or lent */
    size_t members, lent;
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER};

int audit_argon2_too_large(uint64_t needed, const char *holder, uint64_t available,
                           const char *measure)
{
    bool large = needed >> 30;
    double unit = large ? 1 << 30 : 1 << 20;
    const char *name = large ? "GiB" : "MiB";
    return audit_fail(ENOMEM, "this Argon2 hash needs %.1f %s of memory, and %s has %.1f %s %s",
                      (double)needed / unit, name, holder, (double)available / unit, name, measure);
}

static uint64_t free_bytes(void)
{
    uint64_t bytes = 0;
    lull_device_free_bytes(NULL, &bytes);
    return bytes > SPARE_BYTES ? bytes - SPARE_BYTES : 0;
}

static int check_locked(uint64_t bytes)
{
    if (bytes <= pool.mapped_bytes)
        return 0;
    uint64_t most = pool.mapped_bytes + free_bytes();
    return bytes <= most ? 0 : audit_argon2_too_large(bytes, "this machine", most, "free");
}

/* Huge pages spare a TLB miss for nearly every reference, and need an aligned start. */
static uint64_t *map_aligned(size_t bytes)
{
    char *start =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    size_t skip = -(uintptr_t)start % HUGE_PAGE;
    if (skip)
        munmap(start, skip);
    munmap(start + skip + bytes, HUGE_PAGE - skip);
    madvise(start + skip, bytes, MADV_HUGEPAGE);
    return (uint64_t *)(start + skip);
}

static struct audit_area *map_area(size_t bytes)
{
    struct audit_area *area = calloc(1, sizeof *area);
    if (!area)
        return NULL;
    area->bytes = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    area->words = map_aligned(area->bytes);
    if (!area->words) {
        free(area);
        return NULL;
    }
    /* The kernel counts a page only once it is written, and the next taker goes by that count. */
    for (size_t at = 0; at < bytes; at += PAGE)
        area->words[at / sizeof *area->words] = 0;
    pool.mapped_bytes += area->bytes;
    return area;
}

static void unmap_idle(void)
{
    while (pool.idle) {
        struct audit_area *area = pool.idle;
        pool.idle = area->next;
        pool.mapped_bytes -= area->bytes;
        munmap(area->words, area->bytes);
        free(area);
    }
}

static struct audit_area *find_area(uint64_t bytes)
{
    for (struct audit_area **link = &pool.idle; *link; link = &(*link)->next) {
        struct audit_area *area = *link;
        if (area->bytes >= bytes) {
            *link = area->next;
            return area;
        }
    }
    unmap_idle();
    return bytes <= free_bytes() ? map_area(bytes) : NULL;
}

void audit_pool_join(void)
{
    pthread_mutex_lock(&pool.lock);
    pool.members++;
    pthread_mutex_unlock(&pool.lock);
}

void audit_pool_leave(void)
{
    pthread_mutex_lock(&pool.lock);
    if (--pool.members == 0)
        unmap_idle();
    pthread_mutex_unlock(&pool.lock);
}

int audit_pool_check(uint64_t bytes)
{
    pthread_mutex_lock(&pool.lock);
    int status = check_locked(bytes);
    pthread_mutex_unlock(&pool.lock);
    return status;
}

int audit_pool_take(uint64_t bytes, struct audit_area **area)
{
    int status;
    pthread_mutex_lock(&pool.lock);
    while ((status = check_locked(bytes)) == 0) {
        *area = find_area(bytes);
        if (*area) {
            pool.lent++;
            break;
        }
        if (!pool.lent) {
            status = audit_argon2_too_large(bytes, "this machine", free_bytes(),
                                            "free, but would not give it");
            break;
        }
        pthread_cond_wait(&pool.returned, &pool.lock);
    }
    pthread_mutex_unlock(&pool.lock);
    return status;
}

void audit_pool_return(struct audit_area *area)
{
    pthread_mutex_lock(&pool.lock);
    area->next = pool.idle;
    pool.idle = area;
    pool.lent--;
    if (!pool.members)
        unmap_idle();
    pthread_cond_broadcast(&pool.returned);
    pthread_mutex_unlock(&pool.lock);
}
