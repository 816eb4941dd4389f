/* A rank's useful time is that outside MPI and OpenSHMEM, from the end of Init to the start of
 * Finalize. Waiting for its own GPU is part of its work. */
#include "cmd/report/balance.h"

#include "cmd/report/totals.h"

#include <fnmatch.h>

static bool is_communication(const struct profile_call *call)
{
    static const char *const outside[] = {"MPI_Init*", "MPI_*inalize", "MPI_Session_init",
                                          "shmem_init*", "shmem_finalize"};
    for (size_t i = 0; i < LL_COUNT(outside); i++)
        if (!fnmatch(outside[i], call->name, 0))
            return false;
    return ll_is_call(call) &&
           (!fnmatch("MPI_*", call->name, 0) || !fnmatch("shmem_*", call->name, 0));
}

/* Of the thread that has most. */
static int64_t communication_of(const struct ll_process_data *process)
{
    int64_t most = 0;
    LL_EACH (thread, process->threads) {
        int64_t sum = 0;
        LL_EACH (call, thread->calls)
            ll_add_up(&sum, is_communication(call) ? call->total : 0);
        most = ll_max(most, sum);
    }
    return most;
}

void ll_balance_measure(struct ll_launch *launch)
{
    int64_t sum = 0, runtime = 0, last = 0;
    struct ll_process_data *end = launch->processes + launch->count;
    /* A killed rank's profile ends with its last call, however long it worked after that. */
    for (const struct ll_process_data *process = launch->processes; process < end; process++)
        last = ll_max(last, process->actor.end);
    for (struct ll_process_data *process = launch->processes; process < end; process++) {
        const struct ll_actor *actor = &process->actor;
        if (!actor->ranked)
            return;
        bool was_at_work = actor->life == LL_CUT_OFF && !actor->waits.count;
        int64_t until = actor->leaving ? actor->leaving : was_at_work ? last : actor->end;
        int64_t span = ll_clamp(until - actor->ranked, 0, LL_FOREVER);
        process->useful = ll_max(0, span - communication_of(process));
        ll_add_up(&sum, process->useful);
        runtime = ll_max(runtime, span);
        if (process->useful >= launch->most_useful) {
            launch->most_useful = process->useful;
            launch->busiest = actor->rank;
        }
    }
    launch->mean_useful = sum / launch->count;
    launch->runtime = runtime;
}
