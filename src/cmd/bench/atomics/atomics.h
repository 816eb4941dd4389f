/* `lull bench atomics`: what to measure, and the two ways to have it measured. */
#ifndef LULL_CMD_BENCH_ATOMICS_ATOMICS_H
#define LULL_CMD_BENCH_ATOMICS_ATOMICS_H

#include <jansson.h>
#include <lull/remote.h>
#include <stdbool.h>

enum atomics_api { API_LOCAL, API_TCP, API_FABRIC, API_SHMEM, API_MPI, API_ALL };
enum atomics_kind { KIND_UPDATE, KIND_FETCH, KIND_COMPARE_SWAP, KIND_PUT, KIND_GET, KIND_CLAIM };
enum atomics_pattern { PATTERN_COUNTER, PATTERN_SEQUENTIAL, PATTERN_RANDOM };
enum {
    ATOMICS_MOST_BYTES = 4 << 20,
    ATOMICS_MOST_WINDOW = 65536,
    ATOMICS_MOST_ROUNDS = 99,
    ATOMICS_MOST_RANKS = 256,
    ATOMICS_MOST_ARGS = 64
};
#define ATOMICS_OUT_OF_TIME "out of time; name it with --api to see the rest"

struct atomics_op {
    const char *name;
    enum atomics_kind kind;
    enum lull_op op;
    bool by_one;
};

/* Each is ended by NULL. */
extern const char *const atomics_api_names[], *const atomics_pattern_names[];
/* By enum lull_choice. */
extern const char *const atomics_switch_names[], *const atomics_completion_names[],
                                                     *const atomics_wait_names[];

/* NULL if there is none. */
const struct atomics_op *atomics_find_op(const char *name);

struct atomics_case {
    const struct atomics_op *op;
    int width;
    int window; /* operations from one quiet to the next; at 1 the blocking calls are used */
    enum atomics_pattern pattern;
    size_t bytes; /* of a put or a get */
};

static inline bool atomics_is_copy(const struct atomics_case *test)
{
    return test->op->kind == KIND_PUT || test->op->kind == KIND_GET;
}

struct atomics_plan {
    enum atomics_api api;
    const char *provider; /* NULL: the usual ones */
    struct lull_fabric_choices fabric;
    bool sweep;                /* try the fixed ways of completing too */
    struct atomics_case *only; /* NULL: the standard cases */
    bool both_directions, many_to_one;
    int ranks, rounds;
    int64_t time;     /* of one path in one round */
    int64_t deadline; /* after which whatever is left is skipped */
};

/* The arrays of the JSON document. */
struct atomics_findings {
    json_t *results, *skipped, *errors;
};

/* Measures as one of the ranks of `ranks`, whose other options are ignored. Returns whether this
 * rank should report: rank 0 has the results, and any rank may have failed. */
bool atomics_measure(const struct atomics_plan *plan, const struct lull_remote_options *ranks,
                     struct atomics_findings *findings);

/* Starts ranks for each API in turn. `args` are the options, for the ranks under a launcher. */
void atomics_launch(const struct atomics_plan *plan, char **args, const char *launcher,
                    struct atomics_findings *findings);

/* Adds to `skipped` or `errors`. */
void atomics_note(json_t *list, enum atomics_api api, const char *provider, const char *reason);

/* Sentences that say which settings to use. */
json_t *atomics_advise(const json_t *results);

#endif
