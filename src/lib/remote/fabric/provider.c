/* Loading libfabric, and choosing a provider and the address that it listens on. */
#include "lib/remote/fabric/fabric.h"

#include "base/clock.h"
#include "base/error.h"
#include "lib/remote/fabric/guard.h"

#include <netinet/in.h>
#include <stdlib.h>

#define API_VERSION FI_VERSION(1, 9)
#define ORDERED_ATOMICS (FI_ORDER_ATOMIC_RAW | FI_ORDER_ATOMIC_WAW)

/* The rest of libfabric is inline calls through its objects. */
#define FUNCTIONS(X) X(fi_getinfo) X(fi_dupinfo) X(fi_freeinfo) X(fi_fabric) X(fi_strerror)

static struct functions {
    FUNCTIONS(LL_DECLARE_FUNCTION)
} call;
static struct ll_library libfabric;

static int load(struct ll_library *library, struct functions *functions)
{
    int status = ll_library_load(library, "libfabric.so.1", LL_LIBRARY_GLOBAL);
    if (status)
        return status;
    FUNCTIONS(LL_FIND_FUNCTION)
    return ll_library_status(library);
}

int ll_fabric_check(const struct ll_fabric *fabric, const char *name, long code)
{
    if (!code)
        return 0;
    int error = (int)labs(code);
    /* Below FI_ERRNO_OFFSET, libfabric's codes are the system's. */
    int status = error == FI_ENOSYS ? ENOTSUP : error < FI_ERRNO_OFFSET ? error : EIO;
    return ll_fail(status, "%s: %s gave error %d (%s)", fabric->info->fabric_attr->prov_name, name,
                   error, call.fi_strerror(error));
}

static bool is_shared_memory(const struct fi_info *info)
{
    return !strcmp(info->fabric_attr->prov_name, "shm");
}

/* fi_endpoint(3): an atomic read sees the earlier updates of the same words, up to a size. */
static bool reads_follow_updates(const struct fi_info *info)
{
    return info->tx_attr->msg_order & (FI_ORDER_ATOMIC_RAW | FI_ORDER_RAW) &&
           info->ep_attr->max_order_raw_size > LL_VECTOR_BYTES;
}

int ll_fabric_open_provider(struct ll_fabric *fabric)
{
    fabric->shares_locks = is_shared_memory(fabric->info);
    fabric->reads_back = is_shared_memory(fabric->info) && reads_follow_updates(fabric->info);
    if (fabric->shares_locks)
        ll_guard_install(&libfabric);
    return ll_fabric_check(fabric, "fi_fabric",
                           call.fi_fabric(fabric->info->fabric_attr, &fabric->fabric, NULL));
}

void ll_fabric_free_info(struct fi_info *info)
{
    if (info)
        call.fi_freeinfo(info);
}

static bool stays_on_host(const struct fi_info *info)
{
    const struct sockaddr *address = info->src_addr;
    bool is_ip = info->addr_format == FI_SOCKADDR || info->addr_format == FI_SOCKADDR_IN ||
                 info->addr_format == FI_SOCKADDR_IN6;
    if (!is_ip || !address)
        return is_shared_memory(info);
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

/* The first offer from here on that is not ofi_rxd's. With libfabric 1.17, a fetch over that
 * provider crashes inside fi_cq_read(). */
static const struct fi_info *usable(const struct fi_info *offer)
{
    while (offer && strstr(offer->fabric_attr->prov_name, "ofi_rxd"))
        offer = offer->next;
    return offer;
}

/* The best offer that listens no wider than it must. A network card may have no loopback. */
static const struct fi_info *pick(const struct fi_info *offers, bool one_host)
{
    for (const struct fi_info *offer = offers; offer; offer = usable(offer->next))
        if (stays_on_host(offer) == one_host)
            return offer;
    return one_host ? offers : NULL;
}

static int ask(const char *provider, uint64_t order, uint64_t caps, struct fi_info **offers)
{
    struct fi_info *hints = call.fi_dupinfo(NULL);
    if (!hints)
        return -FI_ENOMEM;
    hints->caps = FI_ATOMIC | FI_RMA | FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE | caps;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = order;
    hints->tx_attr->op_flags = FI_DELIVERY_COMPLETE;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode =
        FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    hints->fabric_attr->prov_name = provider ? strdup(provider) : NULL;
    int code = call.fi_getinfo(API_VERSION, NULL, NULL, 0, hints, offers);
    call.fi_freeinfo(hints);
    return code;
}

/* Ordered atomics and a count of peers' requests are welcome, but not needed. */
static int find(const char *provider, bool one_host, struct fi_info **info)
{
    static const struct {
        uint64_t order, caps;
    } wishes[] = {{ORDERED_ATOMICS, FI_RMA_EVENT}, {ORDERED_ATOMICS, 0}, {0, 0}};
    struct fi_info *offers = NULL;
    int code = -FI_ENODATA;
    /* With no name given, the first wish would favour providers for what matters least. */
    for (size_t i = !provider; code && i < LL_COUNT(wishes); i++)
        code = ask(provider, wishes[i].order, wishes[i].caps, &offers);
    if (code)
        return ll_fail(ENOTSUP,
                       "libfabric has no provider%s%.60s with reliable atomics and RMA here: "
                       "fi_getinfo gave error %d (%s)",
                       provider ? " " : "", provider ? provider : "", -code,
                       call.fi_strerror(-code));
    const struct fi_info *first = usable(offers), *picked = pick(first, one_host);
    *info = picked ? call.fi_dupinfo(picked) : NULL;
    call.fi_freeinfo(offers);
    if (!first)
        return ll_fail(ENOTSUP, "the only provider offered is ofi_rxd, on which a fetch crashes");
    if (!picked)
        return ll_fail(ENOTSUP, "%.60s offers no address that other hosts can reach",
                       provider ? provider : "libfabric");
    return *info ? 0 : ll_fail(ENOMEM, "no memory for a provider's description");
}

int ll_fabric_find(const struct lull_remote_options *options, bool one_host, struct fi_info **info)
{
    int status = load(&libfabric, &call);
    if (status)
        return status;
    if (!options->provider && one_host && find("shm", one_host, info) == 0)
        return 0;
    return find(options->provider, one_host, info);
}
