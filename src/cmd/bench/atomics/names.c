/* The operations and settings of `lull bench atomics`, as options and results name them. */
#include "cmd/bench/atomics/atomics.h"

#include "base/text.h"
#include "cmd/common/json_text.h"

static const struct atomics_op ops[] = {
    {"add", KIND_UPDATE, LULL_ADD, false},
    {"increment", KIND_UPDATE, LULL_ADD, true},
    {"and", KIND_UPDATE, LULL_AND, false},
    {"or", KIND_UPDATE, LULL_OR, false},
    {"xor", KIND_UPDATE, LULL_XOR, false},
    {"fetch_add", KIND_FETCH, LULL_ADD, false},
    {"fetch_and", KIND_FETCH, LULL_AND, false},
    {"fetch_or", KIND_FETCH, LULL_OR, false},
    {"fetch_xor", KIND_FETCH, LULL_XOR, false},
    {"swap", KIND_FETCH, LULL_SWAP, false},
    {"compare_swap", KIND_COMPARE_SWAP, LULL_SWAP, false},
    {"put", KIND_PUT, LULL_SWAP, false},
    {"get", KIND_GET, LULL_READ, false},
    {"claim", KIND_CLAIM, LULL_ADD, true},
    {0},
};

const char *const atomics_api_names[] = {"local", "tcp", "fabric", "shmem", "mpi", NULL};
const char *const atomics_pattern_names[] = {"counter", "sequential", "random", NULL};
const char *const atomics_switch_names[] = {"auto", "on", "off", NULL};
const char *const atomics_completion_names[] = {"auto", "counter", "queue", NULL};
const char *const atomics_wait_names[] = {"auto", "block", "poll", NULL};

const struct atomics_op *atomics_find_op(const char *name)
{
    for (const struct atomics_op *op = ops; op->name; op++)
        if (ll_same_name(name, op->name))
            return op;
    return NULL;
}

void atomics_note(json_t *list, enum atomics_api api, const char *provider, const char *reason)
{
    json_array_append_new(list, json_pack("{ss so so}", "api", atomics_api_names[api], "provider",
                                          ll_json_text(provider ? provider : ""), "reason",
                                          ll_json_text(reason)));
}
