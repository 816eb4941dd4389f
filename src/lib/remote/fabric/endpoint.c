/* Setting up a libfabric endpoint with its region, and connecting it to the other ranks'. */
#include "lib/remote/fabric/fabric.h"

#include "base/clock.h"
#include "base/error.h"

#include <rdma/fi_cm.h>
#include <rdma/fi_endpoint.h>
#include <stdlib.h>
#include <sys/mman.h>

#define CHECKED(name, ...) ll_fabric_check(fabric, #name, name(__VA_ARGS__))

/* What a rank tells the others. */
struct card {
    uint64_t base, key;
    char address[LL_MOST_GATHERED - 2 * sizeof(uint64_t)];
};

static int lacks(const struct ll_fabric *fabric, const char *what)
{
    return ll_fail(ENOTSUP, "%s has no %s", fabric->info->fabric_attr->prov_name, what);
}

/* A full window, and at most as many reads to confirm it. */
static size_t most_in_flight(const struct ll_fabric *fabric)
{
    return 2 * (size_t)fabric->transport.info.window;
}

/* The window is no larger than the provider's queue, so that it never queues without bound. */
static int allocate(struct ll_fabric *fabric, const struct lull_remote_options *options)
{
    struct ll_transport *transport = &fabric->transport;
    transport->info.window = ll_min((int64_t)options->window, (int64_t)fabric->info->tx_attr->size);
    fabric->staging_bytes = transport->info.window * 2 * sizeof(uint64_t) + 16 * LL_VECTOR_BYTES;
    fabric->staging = malloc(fabric->staging_bytes);
    fabric->peers = calloc(transport->ranks, sizeof *fabric->peers);
    fabric->to_read_back = calloc(transport->ranks, sizeof *fabric->to_read_back);
    fabric->contexts = calloc(most_in_flight(fabric), sizeof *fabric->contexts);
    fabric->control = (options->region_bytes + 63) / 64 * 64;
    fabric->mapped_bytes = fabric->control + sizeof(struct ll_fabric_control);
    void *region = mmap(NULL, fabric->mapped_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    transport->region = region == MAP_FAILED ? NULL : region;
    if (fabric->staging && fabric->peers && fabric->to_read_back && fabric->contexts &&
        transport->region)
        return 0;
    return ll_fail(ENOMEM, "no memory for a region of %zu bytes", fabric->mapped_bytes);
}

/* A blocking call on a queue without a wait object is invalid, so only opening one may probe. */
static int open_queue(struct ll_fabric *fabric, enum lull_choice block)
{
    struct fi_cq_attr attr = {
        .format = FI_CQ_FORMAT_CONTEXT, .size = most_in_flight(fabric), .wait_obj = FI_WAIT_FD};
    if (block != LULL_CHOICE_OFF) {
        int status = CHECKED(fi_cq_open, fabric->domain, &attr, &fabric->queue, NULL);
        if (!status) {
            if (!CHECKED(fi_control, &fabric->queue->fid, FI_GETWAIT, &fabric->descriptor))
                return 0;
            fabric->descriptor = -1;
            if ((status = CHECKED(fi_close, &fabric->queue->fid))) {
                fabric->stuck = true;
                return status;
            }
        }
        fabric->queue = NULL;
        if (block == LULL_CHOICE_ON)
            return ll_fail(ENOTSUP, "no descriptor to block on: %s", lull_error());
    }
    attr.wait_obj = FI_WAIT_NONE;
    return CHECKED(fi_cq_open, fabric->domain, &attr, &fabric->queue, NULL);
}

static int bind_counter(struct ll_fabric *fabric, struct fid_cntr **counter, uint64_t events)
{
    struct fi_cntr_attr attr = {.events = FI_CNTR_EVENTS_COMP, .wait_obj = FI_WAIT_NONE};
    int status = CHECKED(fi_cntr_open, fabric->domain, &attr, counter, NULL);
    return status ? status : CHECKED(fi_ep_bind, fabric->endpoint, &(*counter)->fid, events);
}

/* A rank may sleep only if it will notice that peers have begun to need it. */
static int choose_rest(struct ll_fabric *fabric, enum lull_choice block)
{
    bool may_count = fabric->info->caps & FI_RMA_EVENT;
    bool told = fabric->descriptor >= 0;
    fabric->transport.rest = block == LULL_CHOICE_ON ? LL_REST_BLOCK : LL_REST_ENGINE;
    if (block == LULL_CHOICE_OFF || !(told || may_count))
        fabric->transport.rest = LL_REST_AWAKE;
    else if (!told)
        return bind_counter(fabric, &fabric->requests, FI_REMOTE_READ | FI_REMOTE_WRITE);
    return 0;
}

/* An injection makes no entry in the queue, so it takes a counter or a read to confirm it. */
static int choose_injection(struct ll_fabric *fabric, enum lull_choice inject)
{
    bool fits = fabric->info->tx_attr->inject_size >= sizeof(uint64_t);
    if (inject == LULL_CHOICE_ON && !fits)
        return lacks(fabric, "injection of 8 bytes");
    fabric->inject = inject == LULL_CHOICE_AUTO ? fits && (fabric->by_counter || fabric->reads_back)
                                                : inject == LULL_CHOICE_ON;
    return 0;
}

static int open_endpoint(struct ll_fabric *fabric, enum lull_choice block)
{
    struct fi_av_attr table = {.type = FI_AV_TABLE, .count = fabric->transport.ranks};
    uint64_t transmit = FI_TRANSMIT | (fabric->selective ? FI_SELECTIVE_COMPLETION : 0);
    bool counter = fabric->by_counter || (fabric->inject && !fabric->reads_back);
    /* For the calls that take no flags. */
    fabric->info->tx_attr->op_flags =
        ll_fabric_entry_flag(fabric) | (fabric->reads_back ? 0 : FI_DELIVERY_COMPLETE);
    int status;
    if ((status = CHECKED(fi_domain, fabric->fabric, fabric->info, &fabric->domain, NULL)) ||
        (status = CHECKED(fi_av_open, fabric->domain, &table, &fabric->addresses, NULL)) ||
        (status = open_queue(fabric, block)) ||
        (status = CHECKED(fi_endpoint, fabric->domain, fabric->info, &fabric->endpoint, NULL)) ||
        (status = CHECKED(fi_ep_bind, fabric->endpoint, &fabric->addresses->fid, 0)) ||
        (status = CHECKED(fi_ep_bind, fabric->endpoint, &fabric->queue->fid, transmit)) ||
        (status = CHECKED(fi_ep_bind, fabric->endpoint, &fabric->queue->fid, FI_RECV)) ||
        (counter && (status = bind_counter(fabric, &fabric->counter, FI_READ | FI_WRITE))) ||
        (status = choose_rest(fabric, block)))
        return status;
    return CHECKED(fi_enable, fabric->endpoint);
}

static int words_at_once(struct ll_fabric *fabric, int op, int width, size_t *words)
{
    enum fi_datatype type = ll_fabric_type(width);
    if (op == LL_COMPARE_SWAP)
        return CHECKED(fi_compare_atomicvalid, fabric->endpoint, type, FI_CSWAP, words);
    int status = CHECKED(fi_fetch_atomicvalid, fabric->endpoint, type, ll_fabric_ops[op], words);
    if (status || op == LULL_READ)
        return status;
    size_t fetched = *words;
    status = CHECKED(fi_atomicvalid, fabric->endpoint, type, ll_fabric_ops[op], words);
    *words = *words < fetched ? *words : fetched;
    return status;
}

static int ask_abilities(struct ll_fabric *fabric)
{
    const struct fi_tx_attr *transmit = fabric->info->tx_attr;
    struct ll_transport *transport = &fabric->transport;
    transport->vector_runs = ll_clamp((int64_t)transmit->rma_iov_limit, 1, LL_VECTOR_RUNS);
    transport->vector_bytes = LL_VECTOR_BYTES;
    for (int op = 0; op < LL_OP_COUNT; op++) {
        for (int width = 4; width <= 8; width *= 2) {
            size_t words;
            if (words_at_once(fabric, op, width, &words))
                return ll_fail(ENOTSUP, "an atomic operation is missing: %s", lull_error());
            if (op <= LULL_READ && words < transport->vector_bytes / width)
                transport->vector_bytes = words * width;
        }
    }
    return 0;
}

static int register_region(struct ll_fabric *fabric, struct card *card)
{
    int mode = fabric->info->domain_attr->mr_mode;
    void *region = fabric->transport.region;
    int status = CHECKED(fi_mr_reg, fabric->domain, region, fabric->mapped_bytes,
                         FI_REMOTE_READ | FI_REMOTE_WRITE, 0, 1, 0, &fabric->registration, NULL);
    if (!status && mode & FI_MR_ENDPOINT &&
        !(status = CHECKED(fi_mr_bind, fabric->registration, &fabric->endpoint->fid, 0)))
        status = CHECKED(fi_mr_enable, fabric->registration);
    if (status)
        return status;
    card->base = mode & FI_MR_VIRT_ADDR ? (uintptr_t)region : 0;
    card->key = fi_mr_key(fabric->registration);
    return CHECKED(fi_getname, &fabric->endpoint->fid, card->address,
                   &(size_t){sizeof card->address});
}

static int prepare(struct ll_fabric *fabric, const struct lull_remote_options *options,
                   bool one_host, struct card *card)
{
    int status;
    if ((status = ll_fabric_find(options, one_host, &fabric->info)) ||
        (status = allocate(fabric, options)) || (status = ll_fabric_open_provider(fabric)) ||
        (status = choose_injection(fabric, options->fabric.inject)) ||
        (status = open_endpoint(fabric, options->fabric.block)) || (status = ask_abilities(fabric)))
        return status;
    return register_region(fabric, card);
}

static int exchange_cards(struct ll_fabric *fabric, const struct ll_meeting *meeting,
                          const struct card *mine)
{
    struct card *cards;
    int status = ll_meeting_gather(meeting, mine, sizeof *mine, &cards);
    if (status)
        return status;
    for (int rank = 0; !status && rank < meeting->ranks; rank++) {
        struct ll_fabric_peer *peer = &fabric->peers[rank];
        peer->base = cards[rank].base;
        peer->key = cards[rank].key;
        int count =
            fi_av_insert(fabric->addresses, cards[rank].address, 1, &peer->address, 0, NULL);
        if (count != 1)
            status = ll_fabric_check(fabric, "fi_av_insert", count ? count : -FI_EADDRNOTAVAIL);
    }
    free(cards);
    return ll_meeting_agree(meeting, status);
}

int ll_fabric_connect(const struct lull_remote_options *options, const struct ll_meeting *meeting,
                      bool counter, struct ll_fabric **connected)
{
    struct ll_fabric *fabric = malloc(sizeof *fabric);
    if (!fabric)
        return ll_fail(ENOMEM, "no memory for a remote");
    *fabric = (struct ll_fabric){
        .transport = {.rank = meeting->rank,
                      .ranks = meeting->ranks,
                      .timeout = options->timeout_ns},
        .descriptor = -1,
        .by_counter = counter,
        .selective = options->fabric.selective != LULL_CHOICE_OFF,
    };
    struct card card = {0};
    int status = prepare(fabric, options, meeting->one_host, &card);
    if ((status = ll_meeting_agree(meeting, status)) ||
        (status = exchange_cards(fabric, meeting, &card)))
        return ll_fabric_disconnect(fabric, status);
    *connected = fabric;
    return 0;
}
