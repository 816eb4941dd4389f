/* Searches Argon2 on one CPU thread. */
#include "formats/argon2/argon2.h"
#include "formats/argon2/pool.h"
#include "formats/common/lookup.h"

/* Past this size, a second hash costs more in memory and in time to a checkpoint than it gains. */
enum { MAX_PAIRED_KIB = 128 << 10 };

static uint32_t hashes_together(struct argon2_costs costs)
{
    return costs.memory_kib <= MAX_PAIRED_KIB ? ARGON2_MAX_TOGETHER : 1;
}

static int open_cpu(struct lull_device *device, size_t salts, void **state)
{
    (void)device, (void)salts;
    *state = NULL;
    audit_pool_join();
    return 0;
}

static void close_cpu(void *state)
{
    (void)state;
    audit_pool_leave();
}

static const char *describe_cpu(const void *state)
{
    (void)state;
    return audit_simd_label();
}

static int prepare_cpu(void *state, const struct audit_block *block,
                       const struct audit_targets *targets, struct audit_shape *shape)
{
    (void)state, (void)block;
    struct argon2_costs costs = argon2_unpack(targets->salt, targets->salt_size).costs;
    *shape = (struct audit_shape){.grain = hashes_together(costs)};
    return audit_pool_check(argon2_memory_bytes(costs));
}

/* Returns how many candidates it tried, from `first` on. */
static int search_some(const struct audit_search *search, const struct argon2_salt *salt,
                       uint64_t first, uint32_t count)
{
    struct audit_area *area;
    int status = audit_pool_take(count * argon2_memory_bytes(salt->costs), &area);
    if (status < 0 && count > 1)
        status = audit_pool_take(--count * argon2_memory_bytes(salt->costs), &area);
    if (status < 0)
        return status;

    struct audit_password passwords[ARGON2_MAX_TOGETHER];
    uint8_t tags[ARGON2_MAX_TOGETHER][AUDIT_MAX_DIGEST];
    for (uint32_t i = 0; i < count; i++)
        audit_password_from_block(&passwords[i], search->block, first + i);
    status = audit_argon2_derive(salt, passwords, count, area->words, tags, search->stop);
    audit_pool_return(area); /* first, since a report is confirmed in memory from the pool */
    if (status < 0)
        return status;

    for (uint32_t i = 0; i < count; i++)
        if (audit_targets_have(search->targets, tags[i], salt->costs.tag_size))
            search->report(search->context, first + i);
    return (int)count;
}

static int search_cpu(void *state, const struct audit_search *search,
                      const struct lull_batch *batch, struct audit_effort *effort)
{
    (void)state, (void)batch;
    struct argon2_salt salt = argon2_unpack(search->targets->salt, search->targets->salt_size);
    uint32_t together = hashes_together(salt.costs);
    for (uint64_t done = 0; done < search->count;) {
        uint64_t left = search->count - done;
        int tried =
            search_some(search, &salt, search->first + done, left < together ? left : together);
        if (tried < 0)
            return tried;
        done += tried;
    }
    *effort = (struct audit_effort){.computed = search->count};
    return 0;
}

const struct audit_searcher audit_argon2_cpu = {
    .open = open_cpu,
    .close = close_cpu,
    .describe = describe_cpu,
    .prepare = prepare_cpu,
    .search = search_cpu,
};
