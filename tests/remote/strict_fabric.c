/* Preloaded into remote_user: makes a real provider as demanding as libfabric's manual allows.
 *
 * - It needs FI_CONTEXT2, and keeps a mark in each context until its entry has been read.
 * - It binds regions to endpoints, and will not close an endpoint before its region.
 * - It holds back an update that does not complete on delivery, until a fetch overlaps it.
 * - With REFUSE_TO_CLOSE set, closing a domain fails. */
#include <dlfcn.h>
#include <rdma/fi_atomic.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define REQUIRE(condition) \
    ((condition) ? (void)0 : (fputs("strict_fabric: not true: " #condition "\n", stderr), abort()))

enum { MOST_RUNS = 8, MOST_BYTES = 2048, MARK = 0xa5 };

struct held {
    struct held *next;
    bool injected;
    uint64_t flags;
    struct fi_msg_atomic message;
    struct fi_ioc operand;
    struct fi_rma_ioc runs[MOST_RUNS];
    unsigned char values[MOST_BYTES];
};

/* Hangs from the context of the endpoint's fid, which Lull does not use. */
struct endpoint {
    uint64_t default_flags;
    bool has_counter, has_region;
    struct held *held;
};

/* The provider's own tables. A process uses one provider. */
static struct {
    struct fi_ops_fabric fabric;
    struct fi_ops_domain domain;
    struct fi_ops_mr mr;
    struct fi_ops_cq queue;
    struct fi_ops_atomic atomic;
    struct fi_ops_rma rma;
    struct fi_ops domain_fid, endpoint_fid, region_fid;
} real, ours;
static bool ignores_delivery;

#define TAKE_OVER(table, name) (real.name = ours.name = *(table), (table) = &ours.name)

static bool is_marked(const void *context)
{
    unsigned char marked[sizeof(struct fi_context2)];
    return !memcmp(context, memset(marked, MARK, sizeof marked), sizeof marked);
}

static ssize_t mark(ssize_t code, void *context, uint64_t flags)
{
    if (!code && flags & FI_COMPLETION) {
        REQUIRE(context && !is_marked(context));
        memset(context, MARK, sizeof(struct fi_context2));
    }
    return code;
}

static ssize_t read_queue(struct fid_cq *queue, void *buffer, size_t room)
{
    ssize_t count = real.queue.read(queue, buffer, room);
    for (ssize_t i = 0; i < count; i++) {
        void *context = ((struct fi_cq_entry *)buffer)[i].op_context;
        REQUIRE(context && is_marked(context));
        memset(context, 0, sizeof(struct fi_context2));
    }
    return count;
}

static size_t width_of(const struct fi_msg_atomic *message)
{
    return message->datatype == FI_UINT32 ? 4 : 8;
}

static ssize_t send_update(struct fid_ep *ep, const struct fi_msg_atomic *message, uint64_t flags,
                           bool injected)
{
    const struct fi_rma_ioc *run = message->rma_iov;
    return injected ? real.atomic.inject(ep, message->msg_iov->addr, run->count, message->addr,
                                         run->addr, run->key, message->datatype, message->op)
                    : real.atomic.writemsg(ep, message, flags);
}

static ssize_t update(struct fid_ep *ep, const struct fi_msg_atomic *message, uint64_t flags,
                      bool injected)
{
    struct endpoint *endpoint = ep->fid.context;
    bool reported = flags & FI_COMPLETION || endpoint->has_counter;
    if (reported && flags & FI_DELIVERY_COMPLETE && !ignores_delivery)
        return send_update(ep, message, flags, injected);
    struct held *held = malloc(sizeof *held), **end = &endpoint->held;
    REQUIRE(held);
    *held = (struct held){.injected = injected, .flags = flags, .message = *message};
    held->operand = (struct fi_ioc){held->values, message->msg_iov->count};
    memcpy(held->values, message->msg_iov->addr, held->operand.count * width_of(message));
    held->message.msg_iov = &held->operand;
    held->message.rma_iov =
        memcpy(held->runs, message->rma_iov, message->rma_iov_count * sizeof *held->runs);
    while (*end)
        end = &(*end)->next;
    *end = held;
    return 0;
}

static bool overlap(const struct fi_msg_atomic *a, const struct fi_msg_atomic *b)
{
    for (size_t i = 0; a->addr == b->addr && i < a->rma_iov_count * b->rma_iov_count; i++) {
        const struct fi_rma_ioc *x = &a->rma_iov[i / b->rma_iov_count];
        const struct fi_rma_ioc *y = &b->rma_iov[i % b->rma_iov_count];
        if (x->addr < y->addr + y->count * width_of(b) &&
            y->addr < x->addr + x->count * width_of(a))
            return true;
    }
    return false;
}

static ssize_t release_before(struct fid_ep *ep, const struct fi_msg_atomic *fetch)
{
    for (struct held **link = &((struct endpoint *)ep->fid.context)->held, *held; (held = *link);) {
        if (!overlap(&held->message, fetch)) {
            link = &held->next;
            continue;
        }
        ssize_t code = send_update(ep, &held->message, held->flags, held->injected);
        if (code)
            return code;
        *link = held->next;
        free(held);
    }
    return 0;
}

static ssize_t atomic_message(struct fid_ep *ep, const struct fi_msg_atomic *message,
                              uint64_t flags)
{
    return mark(update(ep, message, flags, false), message->context, flags);
}

static ssize_t fetch_message(struct fid_ep *ep, const struct fi_msg_atomic *message,
                             struct fi_ioc *old, void **desc, size_t count, uint64_t flags)
{
    ssize_t code = release_before(ep, message);
    code = code ? code : real.atomic.readwritemsg(ep, message, old, desc, count, flags);
    return mark(code, message->context, flags);
}

static ssize_t compare_message(struct fid_ep *ep, const struct fi_msg_atomic *message,
                               const struct fi_ioc *expected, void **desc, size_t count,
                               struct fi_ioc *old, void **old_desc, size_t old_count,
                               uint64_t flags)
{
    ssize_t code = release_before(ep, message);
    code = code ? code
                : real.atomic.compwritemsg(ep, message, expected, desc, count, old, old_desc,
                                           old_count, flags);
    return mark(code, message->context, flags);
}

#define MESSAGE(context)                                                              \
    (&(struct fi_msg_atomic){&(struct fi_ioc){(void *)operand, count}, NULL, 1, peer, \
                             &(struct fi_rma_ioc){place, count, key}, 1, type, op, context, 0})

static ssize_t inject(struct fid_ep *ep, const void *operand, size_t count, fi_addr_t peer,
                      uint64_t place, uint64_t key, enum fi_datatype type, enum fi_op op)
{
    const struct endpoint *endpoint = ep->fid.context;
    return update(ep, MESSAGE(NULL), endpoint->default_flags & ~FI_COMPLETION, true);
}

static ssize_t fetch(struct fid_ep *ep, const void *operand, size_t count, void *desc, void *old,
                     void *old_desc, fi_addr_t peer, uint64_t place, uint64_t key,
                     enum fi_datatype type, enum fi_op op, void *context)
{
    (void)desc;
    const struct endpoint *endpoint = ep->fid.context;
    return fetch_message(ep, MESSAGE(context), &(struct fi_ioc){old, count}, &old_desc, 1,
                         endpoint->default_flags);
}

static ssize_t put(struct fid_ep *ep, const struct fi_msg_rma *message, uint64_t flags)
{
    REQUIRE(flags & FI_DELIVERY_COMPLETE);
    return mark(real.rma.writemsg(ep, message, flags), message->context, flags);
}

static ssize_t get(struct fid_ep *ep, const struct fi_msg_rma *message, uint64_t flags)
{
    return mark(real.rma.readmsg(ep, message, flags), message->context, flags);
}

static int bind_endpoint(struct fid *fid, struct fid *other, uint64_t flags)
{
    struct endpoint *endpoint = fid->context;
    endpoint->has_counter |= other->fclass == FI_CLASS_CNTR && flags & FI_WRITE;
    return real.endpoint_fid.bind(fid, other, flags);
}

static int close_endpoint(struct fid *fid)
{
    struct endpoint *endpoint = fid->context;
    if (endpoint->has_region)
        return -FI_EBUSY;
    free(endpoint);
    return real.endpoint_fid.close(fid);
}

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **ep,
                         void *context)
{
    struct endpoint *endpoint = calloc(1, sizeof *endpoint);
    REQUIRE(endpoint && !context && !real.domain.endpoint(domain, info, ep, endpoint));
    endpoint->default_flags = info->tx_attr->op_flags;
    TAKE_OVER((*ep)->fid.ops, endpoint_fid);
    ours.endpoint_fid.bind = bind_endpoint;
    ours.endpoint_fid.close = close_endpoint;
    TAKE_OVER((*ep)->atomic, atomic);
    ours.atomic.inject = inject;
    ours.atomic.writemsg = atomic_message;
    ours.atomic.readwrite = fetch;
    ours.atomic.readwritemsg = fetch_message;
    ours.atomic.compwritemsg = compare_message;
    TAKE_OVER((*ep)->rma, rma);
    ours.rma.writemsg = put;
    ours.rma.readmsg = get;
    return 0;
}

static int bind_region(struct fid *fid, struct fid *ep, uint64_t flags)
{
    (void)flags;
    fid->context = ep->context;
    ((struct endpoint *)fid->context)->has_region = true;
    return 0;
}

static int enable_region(struct fid *fid, int command, void *argument)
{
    (void)argument;
    REQUIRE(command == FI_ENABLE && fid->context);
    return 0;
}

static int close_region(struct fid *fid)
{
    ((struct endpoint *)fid->context)->has_region = false;
    return real.region_fid.close(fid);
}

static int register_region(struct fid *domain, const void *region, size_t bytes, uint64_t access,
                           uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **mr,
                           void *context)
{
    REQUIRE(!real.mr.reg(domain, region, bytes, access, offset, key, flags, mr, context));
    TAKE_OVER((*mr)->fid.ops, region_fid);
    ours.region_fid.bind = bind_region;
    ours.region_fid.control = enable_region;
    ours.region_fid.close = close_region;
    return 0;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attr, struct fid_cq **queue,
                      void *context)
{
    int code = real.domain.cq_open(domain, attr, queue, context);
    if (!code) {
        TAKE_OVER((*queue)->ops, queue);
        ours.queue.read = read_queue;
    }
    return code;
}

static int close_domain(struct fid *fid)
{
    return getenv("REFUSE_TO_CLOSE") ? -FI_EBUSY : real.domain_fid.close(fid);
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain,
                       void *context)
{
    REQUIRE(!real.fabric.domain(fabric, info, domain, context));
    TAKE_OVER((*domain)->fid.ops, domain_fid);
    ours.domain_fid.close = close_domain;
    TAKE_OVER((*domain)->ops, domain);
    ours.domain.endpoint = open_endpoint;
    ours.domain.cq_open = open_queue;
    TAKE_OVER((*domain)->mr, mr);
    ours.mr.reg = register_region;
    return 0;
}

/* A layered provider makes these calls too. */
static bool is_libfabric(const void *caller)
{
    Dl_info object;
    return dladdr(caller, &object) && strstr(object.dli_fname, "/libfabric.so");
}

EXPORTED int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
    __typeof__(fi_fabric) *next = dlsym(RTLD_NEXT, "fi_fabric");
    int code = next(attr, fabric, context);
    if (!code && !is_libfabric(__builtin_return_address(0))) {
        ignores_delivery = !strcmp(attr->prov_name, "shm");
        TAKE_OVER((*fabric)->ops, fabric);
        ours.fabric.domain = open_domain;
    }
    return code;
}

EXPORTED int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
                        const struct fi_info *hints, struct fi_info **info)
{
    __typeof__(fi_getinfo) *next = dlsym(RTLD_NEXT, "fi_getinfo");
    if (is_libfabric(__builtin_return_address(0)))
        return next(version, node, service, flags, hints, info);
    if (!(hints->mode & FI_CONTEXT2) || !(hints->domain_attr->mr_mode & FI_MR_ENDPOINT))
        return -FI_ENODATA;
    int code = next(version, node, service, flags, hints, info);
    for (struct fi_info *offer = code ? NULL : *info; offer; offer = offer->next) {
        offer->mode |= FI_CONTEXT2;
        offer->domain_attr->mr_mode |= FI_MR_ENDPOINT;
    }
    return code;
}
