/* A dissemination barrier on libfabric, which notices a rank that has died. */
#include "lib/remote/fabric/fabric.h"

#include "base/clock.h"
#include "lib/remote/wait.h"

#define ASK_FOR_LIFE_EVERY (250 * LL_MS)

struct round {
    struct ll_fabric *fabric;
    uint64_t offset; /* of the word that counts its signals */
};

static bool has_arrived(const struct round *round)
{
    const char *word = (const char *)round->fabric->transport.region + round->offset;
    return __atomic_load_n((const uint64_t *)word, __ATOMIC_ACQUIRE) >= round->fabric->barriers;
}

static int poll_round(void *context)
{
    const struct round *round = context;
    int moving = has_arrived(round) ? 0 : ll_fabric_progress(&round->fabric->transport);
    if (moving < 0)
        return moving;
    return has_arrived(round) ? LL_POLL_DONE : moving ? LL_POLL_MOVING : LL_POLL_IDLE;
}

/* A fetch is answered as it lands, so the peer owes this rank nothing when it leaves. */
static int add(struct ll_fabric *fabric, int rank, uint64_t offset, uint64_t value)
{
    struct ll_fetch request = {.op = LULL_ADD, .width = sizeof value, .wait = true, .rank = rank};
    return ll_fabric_fetch(&fabric->transport, request, offset, value, fabric->scratch);
}

/* A rank may be late for as long as it answers. It cannot leave with a question unanswered, since
 * the question travels ahead of the answer to its own signal. */
static int await_signal(struct round *round, int from)
{
    struct ll_fabric *fabric = round->fabric;
    for (;;) {
        int status =
            ll_threads_await_ranks(&fabric->transport, poll_round, round, ASK_FOR_LIFE_EVERY);
        if (status != LL_WAIT_EXPIRED)
            return status;
        if ((status = add(fabric, from, fabric->control, 0)))
            return status;
    }
}

int ll_fabric_barrier(struct ll_transport *transport)
{
    struct ll_fabric *fabric = (struct ll_fabric *)transport;
    struct round round = {fabric, fabric->control + offsetof(struct ll_fabric_control, arrivals)};
    int rank = transport->rank, ranks = transport->ranks;
    int status = ll_fabric_quiet(transport);
    fabric->barriers++;
    for (int distance = 1; !status && distance < ranks; distance *= 2) {
        if (!(status = add(fabric, (rank + distance) % ranks, round.offset, 1)))
            status = await_signal(&round, (rank - distance + ranks) % ranks);
        round.offset += sizeof(uint64_t);
    }
    return status;
}
