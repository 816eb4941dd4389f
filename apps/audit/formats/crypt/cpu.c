/* Searches crypt on one CPU thread. */
#include "formats/common/lookup.h"
#include "formats/crypt/crypt.h"
#include "formats/kdf/stop.h"

#include <stdlib.h>

static int open_cpu(struct lull_device *device, size_t salts, void **state)
{
    (void)device, (void)salts;
    struct crypt_data *data = NULL;
    int status = audit_libcrypt_open(&data);
    *state = data;
    return status;
}

static const char *describe_cpu(const void *state)
{
    (void)state;
    return "libcrypt";
}

static int prepare_cpu(void *state, const struct audit_block *block,
                       const struct audit_targets *targets, struct audit_shape *shape)
{
    (void)state, (void)block, (void)targets;
    *shape = (struct audit_shape){.grain = 1};
    return 0;
}

static int search_cpu(void *state, const struct audit_search *search,
                      const struct lull_batch *batch, struct audit_effort *effort)
{
    (void)batch;
    for (uint64_t index = search->first; index < search->first + search->count; index++) {
        struct audit_password password;
        uint8_t digest[AUDIT_MAX_DIGEST];
        audit_password_from_block(&password, search->block, index);
        int status = audit_check_stop(search->stop);
        if (status || (status = audit_libcrypt_hash(state, search->targets, &password, digest)))
            return status;
        if (audit_targets_have(search->targets, digest, search->targets->digest_size))
            search->report(search->context, index);
    }
    *effort = (struct audit_effort){.computed = search->count};
    return 0;
}

const struct audit_searcher audit_crypt_cpu = {
    .open = open_cpu,
    .close = free,
    .describe = describe_cpu,
    .prepare = prepare_cpu,
    .search = search_cpu,
};
