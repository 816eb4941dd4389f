/* A trial: all ranks run one loop for a while, and check what it left behind. */
#include "cmd/bench/atomics/trial.h"

#include "base/clock.h"
#include "base/hash.h"

#include <stdlib.h>

enum { TABLE_WORDS = 1024, LEAST_STEPS = 16384 };
/* Reading the clock between posting and waiting is free only for a loop that then has to wait, so
 * few windows are split. The number is prime, to keep out of step with the queues' sizes. */
enum { SPLIT_EVERY = 17 };

/* Each rank's lies after its data. */
struct tally {
    uint64_t operations, ns, wrong, message;
};

struct trial {
    const struct atomics_plan *plan;
    struct lull_remote *control;
    struct loop loop;
    int rank, ranks;
    size_t step_count; /* a whole number of windows, which every origin goes round and round */
    struct step *steps;
    unsigned char *content; /* what a put or a get should carry */
};

/* Where `rank` sends its operations, or -1. */
static int target_of(const struct trial *trial, int rank)
{
    bool sends = trial->plan->both_directions;
    if (trial->plan->many_to_one) /* rank 0 reports its own latencies, so the last is the one */
        return rank < trial->ranks - 1 ? trial->ranks - 1 : sends ? 0 : -1;
    return (rank ^ 1) < trial->ranks && (sends || rank % 2 == 0) ? rank ^ 1 : -1;
}

/* Makes every bit depend on all bits of `n`. */
static uint64_t scramble(uint64_t n)
{
    return ll_hash(ll_hash(n, 1), 2);
}

/* Chosen so that the final values do not depend on the order of arrival. */
static struct step make_step(const struct atomics_case *test, uint64_t index)
{
    const uint64_t words[] = {[PATTERN_COUNTER] = 0,
                              [PATTERN_SEQUENTIAL] = index % TABLE_WORDS,
                              [PATTERN_RANDOM] = scramble(index) % TABLE_WORDS};
    uint64_t word = words[test->pattern], random = scramble(~index - 1);
    uint64_t bit = UINT64_C(1) << random % (8 * test->width - 1);
    const uint64_t values[] = {[LULL_ADD] = test->op->by_one ? 1 : random | 1,
                               [LULL_AND] = ~bit,
                               [LULL_OR] = bit,
                               [LULL_XOR] = random,
                               [LULL_SWAP] = scramble(word) | 1,
                               [LULL_READ] = 0};
    return (struct step){word * test->width, values[test->op->op]};
}

struct trial *trial_create(const struct atomics_plan *plan, const struct atomics_case *test,
                           struct lull_remote *control)
{
    struct trial *trial = malloc(sizeof *trial);
    if (!trial)
        return NULL;
    size_t steps = (size_t)(LEAST_STEPS / test->window + 1) * test->window;
    *trial = (struct trial){
        .plan = plan,
        .control = control,
        .loop = {.test = test,
                 .olds = calloc(test->window, sizeof(uint64_t)),
                 .buffer = malloc(test->bytes)},
        .rank = lull_remote_rank(control),
        .ranks = lull_remote_ranks(control),
        .step_count = steps,
        .steps = calloc(steps, sizeof *trial->steps),
        .content = malloc(test->bytes),
    };
    if (!trial->loop.olds || !trial->loop.buffer || !trial->steps || !trial->content) {
        trial_destroy(trial);
        return NULL;
    }
    trial->loop.target = target_of(trial, trial->rank);
    for (size_t i = 0; i < steps; i++)
        trial->steps[i] = make_step(test, i);
    for (size_t i = 0; i < test->bytes; i++)
        trial->content[i] = (unsigned char)(scramble(i) | 1);
    return trial;
}

void trial_destroy(struct trial *trial)
{
    free(trial->loop.olds);
    free(trial->loop.buffer);
    free(trial->steps);
    free(trial->content);
    free(trial);
}

static struct tally *own_tally(const struct lull_remote *control)
{
    return (struct tally *)((char *)lull_remote_region(control) + ATOMICS_MOST_BYTES);
}

static int read_tally(struct lull_remote *control, int rank, struct tally *tally)
{
    return lull_remote_get(control, rank, ATOMICS_MOST_BYTES, tally, sizeof *tally);
}

static void reset_table(const struct atomics_case *test, void *table)
{
    memset(table, test->op->op == LULL_AND ? 0xff : 0, (size_t)TABLE_WORDS * test->width);
}

static void reset(struct trial *trial)
{
    const struct atomics_case *test = trial->loop.test;
    void *region = lull_remote_region(trial->control);
    bool put = test->op->kind == KIND_PUT;
    if (atomics_is_copy(test)) {
        memcpy(put ? trial->loop.buffer : region, trial->content, test->bytes);
        memset(put ? region : trial->loop.buffer, 0, test->bytes);
    } else {
        reset_table(test, region);
    }
    *own_tally(trial->control) = (struct tally){0};
}

/* Keeps every `*stride`th window, and halves them all when there is no more room. */
static void sample(struct trial_outcome *outcome, uint64_t *stride, int64_t ns)
{
    outcome->samples[outcome->sample_count++] = (double)ns;
    if (outcome->sample_count < TRIAL_SAMPLES)
        return;
    outcome->sample_count /= 2;
    for (int i = 0; i < outcome->sample_count; i++)
        outcome->samples[i] = outcome->samples[2 * i];
    *stride *= 2;
}

static int send_for_a_while(struct trial *trial, const struct loop_ops *ops,
                            struct trial_outcome *outcome)
{
    struct loop *loop = &trial->loop;
    int window = loop->test->window, status = ops->start ? ops->start(loop) : 0;
    if (status)
        return status;
    uint64_t windows = 0, stride = 1;
    int64_t start = ll_now(), now = start;
    for (size_t next = 0; !status && now - start < trial->plan->time; windows++) {
        int64_t begun = now;
        status = ops->post(loop, &trial->steps[next], window);
        bool split = windows % SPLIT_EVERY == 0;
        int64_t posted = split ? ll_now() : 0;
        status = status ? status : ops->wait(loop);
        now = ll_now();
        if (split) {
            outcome->posting += posted - begun;
            outcome->waiting += now - posted;
        }
        if (!(windows & (stride - 1)))
            sample(outcome, &stride, now - begun);
        next = next + window < trial->step_count ? next + window : 0;
    }
    if (ops->stop)
        ops->stop(loop);
    own_tally(trial->control)->operations = windows * window;
    own_tally(trial->control)->ns = now - start;
    return status;
}

static void replay(const struct trial *trial, uint64_t operations, unsigned char *table)
{
    const struct atomics_case *test = trial->loop.test;
    uint64_t laps = operations / trial->step_count, rest = operations % trial->step_count;
    for (size_t i = 0; i < trial->step_count; i++) {
        uint64_t times = laps + (i < rest), value = trial->steps[i].value;
        void *word = table + trial->steps[i].offset;
        value *= test->op->op == LULL_ADD ? times : test->op->op == LULL_XOR ? times % 2 : 1;
        if (times)
            ll_store_word(word, ll_apply(test->op->op, ll_load_word(word, test->width), value),
                          test->width);
    }
}

static bool is_right(const struct trial *trial, const unsigned char *table, bool is_target)
{
    const struct atomics_case *test = trial->loop.test;
    const void *region = lull_remote_region(trial->control);
    switch (test->op->kind) {
    case KIND_PUT:
        return !is_target || !memcmp(region, trial->content, test->bytes);
    case KIND_GET:
        return trial->loop.target < 0 || !memcmp(trial->loop.buffer, trial->content, test->bytes);
    case KIND_CLAIM: /* the count of claimed items comes first */
        return !memcmp(region, table, sizeof(uint64_t));
    default:
        return !memcmp(region, table, (size_t)TABLE_WORDS * test->width);
    }
}

/* Works out what this rank's memory must hold from what the origins say they sent. */
static int check(struct trial *trial, struct trial_outcome *outcome)
{
    unsigned char table[TABLE_WORDS * sizeof(uint64_t)];
    reset_table(trial->loop.test, table);
    uint64_t operations = 0;
    int64_t longest = 1;
    bool is_target = false;
    for (int rank = 0; rank < trial->ranks; rank++) {
        struct tally tally;
        int status = read_tally(trial->control, rank, &tally);
        if (status)
            return status;
        operations += tally.operations;
        longest = ll_max(longest, (int64_t)tally.ns);
        if (target_of(trial, rank) == trial->rank) {
            is_target = true;
            replay(trial, tally.operations, table);
        }
    }
    outcome->ops_per_s = (double)operations / ll_seconds(longest);
    uint64_t wrong = ATOMICS_MOST_BYTES + offsetof(struct tally, wrong);
    return is_right(trial, table, is_target) ? 0
                                             : lull_remote_increment64(trial->control, 0, wrong);
}

int trial_run(struct trial *trial, const struct loop_ops *ops, struct lull_remote *remote,
              struct trial_outcome *outcome)
{
    struct lull_remote *control = trial->control;
    outcome->posting = outcome->waiting = outcome->sample_count = 0;
    trial->loop.remote = remote;
    reset(trial);
    int status;
    if ((status = lull_remote_barrier(control)) ||
        (trial->loop.target >= 0 && (status = send_for_a_while(trial, ops, outcome))) ||
        (status = lull_remote_barrier(control)) || (status = check(trial, outcome)) ||
        (status = lull_remote_barrier(control)))
        return status;
    outcome->verified = !own_tally(control)->wrong;
    return 0;
}

int trial_broadcast(struct lull_remote *control, uint64_t *value)
{
    struct tally tally;
    own_tally(control)->message = *value;
    int status;
    if ((status = lull_remote_barrier(control)) || (status = read_tally(control, 0, &tally)))
        return status;
    *value = tally.message;
    return lull_remote_barrier(control);
}
