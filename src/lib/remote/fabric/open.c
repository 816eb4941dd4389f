/* Opening the libfabric back end: times the ways of completing, and keeps the fastest. */
#include "lib/remote/fabric/fabric.h"

#include "base/clock.h"
#include "lib/remote/wait.h"

#include <stdlib.h>

/* The answer to a peer's last signal may still be on its way out. */
#define LINGER (5 * LL_MS)
enum { TRIAL_WINDOWS = 9, TRIAL_WINDOW = 64 };

static int poll_forever(void *transport)
{
    int status = ll_fabric_progress(transport);
    return status < 0 ? status : LL_POLL_IDLE;
}

static int close_fabric(struct ll_transport *transport, int status)
{
    if (!status)
        ll_remote_wait(transport, poll_forever, transport, LINGER);
    return ll_fabric_disconnect((struct ll_fabric *)transport, status);
}

static const struct ll_transport_ops ops = {.update = ll_fabric_update,
                                            .update_vector = ll_fabric_update_vector,
                                            .fetch = ll_fabric_fetch,
                                            .copy = ll_fabric_copy,
                                            .fence = ll_fabric_quiet,
                                            .quiet = ll_fabric_quiet,
                                            .barrier = ll_fabric_barrier,
                                            .progress = ll_fabric_progress,
                                            .descriptor = ll_fabric_descriptor,
                                            .close = close_fabric};

struct way {
    struct ll_fabric *fabric;
    bool inject;
    int64_t time;
};

static int time_window(struct ll_fabric *fabric, int peer, int64_t *time)
{
    int64_t start = ll_now();
    int status = 0;
    for (int i = 0; !status && i < TRIAL_WINDOW; i++)
        status = ll_fabric_update(&fabric->transport, LULL_ADD, peer, fabric->control, 1, 8);
    status = status ? status : ll_fabric_quiet(&fabric->transport);
    *time = ll_min(*time, ll_now() - start);
    return status;
}

/* Rank 0 times its best window to the last rank, which is the likeliest to be on another host. */
static int time_way(struct way *way)
{
    struct ll_transport *transport = &way->fabric->transport;
    way->fabric->inject = way->inject;
    way->time = LL_FOREVER;
    int status = ll_fabric_barrier(transport);
    for (int i = 0; !status && transport->rank == 0 && i < TRIAL_WINDOWS; i++)
        status = time_window(way->fabric, transport->ranks - 1, &way->time);
    return status ? status : ll_fabric_barrier(transport);
}

static int keep_fastest(struct way *ways, int count, const struct ll_meeting *meeting, int *best)
{
    int status = 0, *choices;
    for (int i = 0; !status && i < count; i++)
        if (!(status = time_way(&ways[i])) && ways[i].time < ways[*best].time)
            *best = i;
    if ((status = ll_meeting_agree(meeting, status)) ||
        (status = ll_meeting_gather(meeting, best, sizeof *best, &choices)))
        return status;
    *best = choices[0];
    free(choices);
    return 0;
}

static enum lull_choice choice(bool on)
{
    return on ? LULL_CHOICE_ON : LULL_CHOICE_OFF;
}

static void describe(struct ll_fabric *fabric, enum lull_choice block)
{
    struct lull_remote_info *info = &fabric->transport.info;
    info->api = LULL_OVER_FABRIC;
    info->provider = fabric->info->fabric_attr->prov_name;
    info->fabric = (struct lull_fabric_choices){choice(fabric->inject), choice(fabric->by_counter),
                                                choice(fabric->selective), block};
}

/* Adds the ways that an endpoint with or without a counter allows. */
static int add_ways(const struct lull_remote_options *options, const struct ll_meeting *meeting,
                    bool counter, struct way *ways, int *count)
{
    struct ll_fabric *fabric;
    int status = ll_fabric_connect(options, meeting, counter, &fabric);
    if (status)
        return status;
    fabric->transport.ops = &ops;
    ways[(*count)++] = (struct way){.fabric = fabric, .inject = fabric->inject};
    if (fabric->inject && options->fabric.inject == LULL_CHOICE_AUTO)
        ways[(*count)++] = (struct way){.fabric = fabric};
    return 0;
}

int ll_fabric_open(const struct lull_remote_options *options, const struct ll_meeting *meeting,
                   struct ll_transport **transport)
{
    struct way ways[4];
    int count = 0, best = 0;
    int status =
        add_ways(options, meeting, options->fabric.counter == LULL_CHOICE_ON, ways, &count);
    if (status)
        return status;
    /* A provider without counters simply has fewer ways. */
    if (options->fabric.counter == LULL_CHOICE_AUTO)
        add_ways(options, meeting, true, ways, &count);
    if (count > 1)
        status = keep_fastest(ways, count, meeting, &best);
    struct ll_fabric *kept = status ? NULL : ways[best].fabric;
    for (int i = 0; i < count; i++)
        if (ways[i].fabric != kept && (i == 0 || ways[i].fabric != ways[i - 1].fabric))
            status = ll_fabric_disconnect(ways[i].fabric, status);
    if (!kept)
        return status;
    if (status)
        return ll_fabric_disconnect(kept, status);
    kept->inject = ways[best].inject;
    describe(kept, options->fabric.block);
    *transport = &kept->transport;
    return 0;
}
