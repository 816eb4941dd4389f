/* What each rank does: opens each transport of the plan, and runs its cases. */
#include "cmd/bench/atomics/compare.h"

#include "base/clock.h"
#include "base/error.h"
#include "cmd/bench/atomics/trial.h"
#include "lib/remote/launch/meeting.h"

#define PEER_TIMEOUT (10 * LL_S)

static const char *const usual_providers[] = {"shm", "tcp;ofi_rxm", "sockets"};

/* The first is also the one on which the ways of completing are compared. */
static const struct {
    const char *op;
    int window;
    enum atomics_pattern pattern;
    size_t bytes;
} standard_cases[] = {
    {"add", 64, PATTERN_COUNTER, 8},       {"add", 1024, PATTERN_RANDOM, 8},
    {"fetch_add", 64, PATTERN_COUNTER, 8}, {"fetch_add", 1, PATTERN_COUNTER, 8},
    {"put", 1, PATTERN_COUNTER, 8},        {"get", 1, PATTERN_COUNTER, 8},
    {"put", 16, PATTERN_COUNTER, 65536},   {"get", 16, PATTERN_COUNTER, 65536},
    {"claim", 1, PATTERN_COUNTER, 8},
};

static const struct loop_ops *plain_loop(enum atomics_api api, const char *provider)
{
    const struct loop_ops *loops[API_ALL] = {[API_LOCAL] = &plain_local_loop,
                                             [API_TCP] = &plain_tcp_loop,
                                             [API_SHMEM] = &plain_shmem_loop};
    bool is_mpich = !strcmp(provider, "MPICH");
#ifdef LL_HAVE_FABRIC
    loops[API_FABRIC] = &plain_fabric_loop;
#endif
#ifdef LL_HAVE_OPENMPI
    loops[API_MPI] = &ll_openmpi_plain_loop;
#endif
    if (is_mpich) {
#ifdef LL_HAVE_MPICH
        loops[API_MPI] = &ll_mpich_plain_loop;
#endif
    }
    return loops[api];
}

static int run_cases(const struct bench_session *session, size_t count)
{
    if (lull_remote_ranks(session->direct) < 2)
        return ll_fail(EINVAL, "the launcher must start at least 2 ranks");
    if (session->plan->only)
        return atomics_compare(session, session->plan->only);
    int status = 0;
    for (size_t i = 0; !status && i < count; i++) {
        struct atomics_case test = {atomics_find_op(standard_cases[i].op), sizeof(uint64_t),
                                    standard_cases[i].window, standard_cases[i].pattern,
                                    standard_cases[i].bytes};
        uint64_t late = ll_now() > session->plan->deadline;
        if (!(status = trial_broadcast(session->direct, &late)))
            status = late ? -ETIME : atomics_compare(session, &test);
    }
    return status == -ETIME ? ll_fail(ETIME, ATOMICS_OUT_OF_TIME) : status;
}

struct run {
    const struct atomics_plan *plan;
    const struct lull_remote_options *ranks;
    struct atomics_findings *findings;
    bool has_shmem;
    bool broken; /* this rank is out of step with the others, so it must not wait for them again */
};

/* Closing is collective, so a rank out of step keeps its remote until the process ends. */
static struct lull_remote *volatile left_open __attribute__((used));

/* Returns false if there is no point in trying this transport with other choices. */
static bool run_session(struct run *run, enum atomics_api api, const char *provider,
                        struct lull_fabric_choices choices, size_t case_count)
{
    static const enum lull_remote_api apis[] = {LULL_OVER_LOCAL, LULL_OVER_LOCAL, LULL_OVER_FABRIC,
                                                LULL_OVER_SHMEM, LULL_OVER_MPI};
    if (run->broken)
        return false;
    struct lull_remote_options options = *run->ranks;
    options.api = apis[api];
    options.provider = provider;
    options.region_bytes = TRIAL_REGION_BYTES;
    options.flags = LULL_REMOTE_MERGE;
    options.timeout_ns = PEER_TIMEOUT + run->plan->time;
    options.window = ATOMICS_MOST_WINDOW;
    options.fabric = choices;
    struct bench_session session = {.plan = run->plan,
                                    .findings = run->findings,
                                    .api = api,
                                    .asked = choices,
                                    .info.size = sizeof session.info};
    int status = lull_remote_open(&options, &session.merging);
    if (!status) {
        struct lull_remote direct = *session.merging;
        ll_remote_set_top(&direct, direct.backend);
        session.direct = &direct;
        run->has_shmem |= api == API_SHMEM;
        lull_remote_info(&direct, &session.info);
        session.plain = plain_loop(api, session.info.provider);
        status = run_cases(&session, case_count);
    }
    bool skipped = status == -ETIME || (status == -ENOTSUP && !session.merging);
    if (status)
        atomics_note(skipped ? run->findings->skipped : run->findings->errors, api, provider,
                     lull_error());
    run->broken = status && !skipped && session.merging;
    if (run->broken)
        left_open = session.merging;
    else
        lull_remote_close(session.merging);
    return !status;
}

static void run_provider(struct run *run, const char *provider)
{
    const struct atomics_plan *plan = run->plan;
    bool works = run_session(run, API_FABRIC, provider, plan->fabric, LL_COUNT(standard_cases));
    for (int way = 0; works && plan->sweep && way < 4; way++) {
        struct lull_fabric_choices choices = {.inject = LULL_CHOICE_ON + way % 2,
                                              .counter = LULL_CHOICE_ON + way / 2,
                                              .block = LULL_CHOICE_OFF};
        run_session(run, API_FABRIC, provider, choices, 1);
    }
}

bool atomics_measure(const struct atomics_plan *plan, const struct lull_remote_options *ranks,
                     struct atomics_findings *findings)
{
    /* Known even if no transport opens, so that one rank alone reports it. */
    struct ll_meeting meeting = {0};
    ll_meeting_open(&meeting, ranks);
    struct run run = {.plan = plan, .ranks = ranks, .findings = findings};
    for (enum atomics_api api = 0; api < API_ALL; api++) {
        if (plan->api != API_ALL && plan->api != api)
            continue;
        if (api == API_MPI && ll_launcher_kind() == LL_LAUNCHER_PMI && run.has_shmem)
            atomics_note(findings->skipped, api, NULL,
                         "Sandia OpenSHMEM has this job's link to the launcher; use --api mpi");
        else if (api != API_FABRIC)
            run_session(&run, api, NULL, plan->fabric, LL_COUNT(standard_cases));
        else if (plan->provider)
            run_provider(&run, plan->provider);
        else
            for (size_t i = 0; i < LL_COUNT(usual_providers); i++)
                run_provider(&run, usual_providers[i]);
    }
    return meeting.rank == 0 || run.broken;
}
