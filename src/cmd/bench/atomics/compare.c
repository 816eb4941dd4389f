/* One case on one transport: its paths in interleaved rounds, and a row of results for each. */
#include "cmd/bench/atomics/compare.h"

#include "base/error.h"
#include "cmd/bench/atomics/trial.h"
#include "cmd/common/json_text.h"
#include "cmd/common/statistics/stats.h"

#include <stdlib.h>

enum path { PLAIN, ENGINE, MERGED, PATH_COUNT };
static const char *const path_names[] = {"plain", "engine", "merged"};

struct record {
    const struct loop_ops *ops; /* NULL if this path does not apply */
    bool wrong;
    int64_t posting, waiting;
    double rates[ATOMICS_MOST_ROUNDS], over_plain[ATOMICS_MOST_ROUNDS];
    size_t sample_count;
    double samples[ATOMICS_MOST_ROUNDS * TRIAL_SAMPLES];
};

static void choose_paths(const struct bench_session *session, const struct atomics_case *test,
                         struct record *records)
{
    const struct loop_ops *plain = session->plain;
    const char *reason = plain->cannot_run ? plain->cannot_run(session->direct, test) : NULL;
    enum atomics_kind kind = test->op->kind;
    if (reason && session->plan->only)
        atomics_note(session->findings->skipped, session->api, "plain loop", reason);
    if (!reason && kind != KIND_CLAIM)
        records[PLAIN].ops = plain;
    if (session->api == API_TCP)
        return;
    records[ENGINE].ops = kind == KIND_CLAIM ? &claim_loop : &engine_loop;
    if (kind == KIND_UPDATE)
        records[MERGED].ops = &engine_loop;
}

static void keep(struct record *record, int round, const struct trial_outcome *outcome)
{
    record->rates[round] = outcome->ops_per_s;
    record->posting += outcome->posting;
    record->waiting += outcome->waiting;
    memcpy(record->samples + record->sample_count, outcome->samples,
           outcome->sample_count * sizeof *outcome->samples);
    record->sample_count += outcome->sample_count;
}

/* Round -1 warms up. Each round starts with another path, so that none always goes first. */
static int run_rounds(const struct bench_session *session, struct trial *trial,
                      struct record *records)
{
    struct trial_outcome outcome;
    for (int round = -1; round < session->plan->rounds; round++) {
        for (int turn = 0; turn < PATH_COUNT; turn++) {
            enum path path = (turn + round + 1) % PATH_COUNT;
            struct record *record = &records[path];
            if (!record->ops || (round < 0 && path != PLAIN && records[PLAIN].ops))
                continue;
            int status = trial_run(trial, record->ops,
                                   path == MERGED ? session->merging : session->direct, &outcome);
            if (status)
                return status;
            record->wrong |= !outcome.verified;
            if (round >= 0)
                keep(record, round, &outcome);
        }
        for (int path = ENGINE; round >= 0 && records[PLAIN].ops && path < PATH_COUNT; path++)
            records[path].over_plain[round] =
                records[path].rates[round] / records[PLAIN].rates[round];
    }
    return 0;
}

static json_t *fabric_settings(const struct bench_session *session)
{
    const struct lull_fabric_choices *used = &session->info.fabric;
    return json_pack("{ss ss ss ss sb}", "inject", atomics_switch_names[used->inject], "completion",
                     atomics_completion_names[used->counter], "selective",
                     atomics_switch_names[used->selective], "wait", atomics_wait_names[used->block],
                     "chosen_by_engine", !session->asked.inject && !session->asked.counter);
}

static json_t *describe(const struct bench_session *session, const struct atomics_case *test,
                        enum path path, size_t bytes)
{
    const struct atomics_plan *plan = session->plan;
    bool copies = atomics_is_copy(test);
    return json_pack(
        "{ss so ss ss ss sI si ss si ss ss so*}", "api", atomics_api_names[session->api],
        "provider", ll_json_text(session->api == API_TCP ? "loopback" : session->info.provider),
        "op", test->op->name, "type",
        copies       ? "bytes"
        : bytes == 4 ? "int32"
                     : "int64",
        "path", path_names[path], "bytes_per_op", (json_int_t)bytes, "window", test->window,
        "pattern", atomics_pattern_names[test->pattern], "ranks",
        lull_remote_ranks(session->direct), "direction", plan->both_directions ? "both" : "one",
        "topology", plan->many_to_one ? "many-to-one" : "pairs", "settings",
        session->api == API_FABRIC ? fabric_settings(session) : NULL);
}

static json_t *make_row(const struct bench_session *session, const struct atomics_case *test,
                        enum path path, struct record *record)
{
    bool copies = atomics_is_copy(test);
    size_t bytes = copies ? test->bytes : (size_t)test->width;
    int rounds = session->plan->rounds;
    /* Taking a median sorts. */
    double rate = ll_median(record->rates, rounds), ratio = ll_median(record->over_plain, rounds);
    double usual = ll_median(record->samples, record->sample_count);
    double posting = (double)record->posting / (double)(record->posting + record->waiting);
    json_t *row = describe(session, test, path, bytes);
    json_object_update_new(
        row, json_pack("{sf sf sf sf so* sf sf sf sf sf sb}", "ops_per_s", rate, "ops_per_s_low",
                       record->rates[0], "ops_per_s_high", record->rates[rounds - 1], "bytes_per_s",
                       rate * (double)bytes, "over_plain", ratio > 0 ? json_real(ratio) : NULL,
                       "window_p50_ns", usual, "window_p90_ns",
                       record->samples[record->sample_count * 9 / 10], "window_p99_ns",
                       record->samples[record->sample_count * 99 / 100], "posting_share", posting,
                       "waiting_share", 1 - posting, "verified", !record->wrong));
    return row;
}

int atomics_compare(const struct bench_session *session, const struct atomics_case *test)
{
    struct record *records = calloc(PATH_COUNT, sizeof *records);
    struct trial *trial = records ? trial_create(session->plan, test, session->direct) : NULL;
    if (!trial) {
        free(records);
        return ll_fail(ENOMEM, "no memory for the benchmark");
    }
    choose_paths(session, test, records);
    int status = run_rounds(session, trial, records);
    for (int path = 0; !status && path < PATH_COUNT; path++)
        if (records[path].ops && lull_remote_rank(session->direct) == 0)
            json_array_append_new(session->findings->results,
                                  make_row(session, test, path, &records[path]));
    trial_destroy(trial);
    free(records);
    return status;
}
