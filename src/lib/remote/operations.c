/* The public one-sided operations: check the arguments, then hand over to the transport. */
#include "lib/remote/transport.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "lib/remote/wait.h"

#include <inttypes.h>

static inline bool is_inside(const struct lull_remote *remote, int rank, uint64_t offset,
                             uint64_t bytes, uint64_t alignment)
{
    return remote && (unsigned)rank < (unsigned)remote->ranks && !(offset & (alignment - 1)) &&
           offset <= remote->region_bytes && bytes <= remote->region_bytes - offset;
}

static int no_remote(void)
{
    return ll_fail(EINVAL, "the remote is NULL");
}

int ll_remote_check_place(const struct lull_remote *remote, int rank, uint64_t offset,
                          uint64_t bytes, uint64_t alignment)
{
    if (!remote)
        return no_remote();
    if (rank < 0 || rank >= remote->ranks)
        return ll_fail(ERANGE, "there is no rank %d among %d", rank, remote->ranks);
    if (!is_inside(remote, rank, offset, bytes, 1))
        return ll_fail(ERANGE,
                       "%" PRIu64 " bytes at offset %" PRIu64 " lie outside the region of %" PRIu64
                       " bytes",
                       bytes, offset, remote->region_bytes);
    if (offset % alignment)
        return ll_fail(EINVAL, "offset %" PRIu64 " is not a multiple of %" PRIu64, offset,
                       alignment);
    return 0;
}

/* Out of line, so that the path of a good call is a few comparisons and a jump. */
__attribute__((cold, noinline)) static int refuse(const struct lull_remote *remote, int op,
                                                  int rank, uint64_t offset, int width)
{
    int status = ll_remote_check_place(remote, rank, offset, width, width);
    return status ? status : ll_fail(EINVAL, "operation %d is not one that this call can do", op);
}

__attribute__((cold, noinline)) static int no_place(void)
{
    return ll_fail(EINVAL, "a fetching operation needs a place for the old value");
}

static inline int update(struct lull_remote *remote, enum lull_op op, int rank, uint64_t offset,
                         uint64_t value, int width)
{
    if (!is_inside(remote, rank, offset, width, width) || (unsigned)op > LULL_SWAP)
        return refuse(remote, op, rank, offset, width);
    return remote->ops.update(remote->top, op, rank, offset, value, width);
}

static inline int fetch(struct lull_remote *remote, int op, int last_op, int rank, uint64_t offset,
                        uint64_t value, void *old, int width, bool wait)
{
    if (!is_inside(remote, rank, offset, width, width) || (unsigned)op > (unsigned)last_op)
        return refuse(remote, op, rank, offset, width);
    if (!old)
        return no_place();
    return remote->ops.fetch(remote->top, (struct ll_fetch){op, width, wait, rank}, offset, value,
                             old);
}

#define DEFINE_UPDATE(name, type)                                                                \
    int name(struct lull_remote *remote, enum lull_op op, int rank, uint64_t offset, type value) \
    {                                                                                            \
        return update(remote, op, rank, offset, value, sizeof value);                            \
    }

#define DEFINE_FETCH(name, type, wait)                                                           \
    int name(struct lull_remote *remote, enum lull_op op, int rank, uint64_t offset, type value, \
             type *old)                                                                          \
    {                                                                                            \
        return fetch(remote, op, LULL_READ, rank, offset, value, old, sizeof value, wait);       \
    }

#define DEFINE_COMPARE_SWAP(name, type, wait)                                                  \
    int name(struct lull_remote *remote, int rank, uint64_t offset, type expected, type value, \
             type *old)                                                                        \
    {                                                                                          \
        if (old)                                                                               \
            *old = expected;                                                                   \
        return fetch(remote, LL_COMPARE_SWAP, LL_COMPARE_SWAP, rank, offset, value, old,       \
                     sizeof value, wait);                                                      \
    }

DEFINE_UPDATE(lull_remote_update32, uint32_t)
DEFINE_UPDATE(lull_remote_update64, uint64_t)
DEFINE_FETCH(lull_remote_fetch32, uint32_t, true)
DEFINE_FETCH(lull_remote_fetch64, uint64_t, true)
DEFINE_FETCH(lull_remote_start_fetch32, uint32_t, false)
DEFINE_FETCH(lull_remote_start_fetch64, uint64_t, false)
DEFINE_COMPARE_SWAP(lull_remote_compare_swap32, uint32_t, true)
DEFINE_COMPARE_SWAP(lull_remote_compare_swap64, uint64_t, true)
DEFINE_COMPARE_SWAP(lull_remote_start_compare_swap32, uint32_t, false)
DEFINE_COMPARE_SWAP(lull_remote_start_compare_swap64, uint64_t, false)

static inline int copy(struct lull_remote *remote, const struct ll_copy *request)
{
    if (!is_inside(remote, request->rank, request->offset, request->bytes, 1))
        return ll_remote_check_place(remote, request->rank, request->offset, request->bytes, 1);
    if (!request->bytes)
        return 0;
    if (!request->buffer)
        return ll_fail(EINVAL, "the buffer is NULL");
    return remote->ops.copy(remote->top, request);
}

int lull_remote_put(struct lull_remote *remote, int rank, uint64_t offset, const void *source,
                    size_t bytes)
{
    return copy(remote, &(struct ll_copy){true, true, rank, offset, (void *)source, bytes});
}

int lull_remote_start_put(struct lull_remote *remote, int rank, uint64_t offset, const void *source,
                          size_t bytes)
{
    return copy(remote, &(struct ll_copy){true, false, rank, offset, (void *)source, bytes});
}

int lull_remote_get(struct lull_remote *remote, int rank, uint64_t offset, void *target,
                    size_t bytes)
{
    return copy(remote, &(struct ll_copy){false, true, rank, offset, target, bytes});
}

int lull_remote_start_get(struct lull_remote *remote, int rank, uint64_t offset, void *target,
                          size_t bytes)
{
    return copy(remote, &(struct ll_copy){false, false, rank, offset, target, bytes});
}

int lull_remote_fence(struct lull_remote *remote)
{
    return remote ? remote->ops.fence(remote->top) : no_remote();
}

int lull_remote_quiet(struct lull_remote *remote)
{
    return remote ? remote->ops.quiet(remote->top) : no_remote();
}

int lull_remote_barrier(struct lull_remote *remote)
{
    return remote ? remote->ops.barrier(remote->top) : no_remote();
}

int lull_remote_progress(struct lull_remote *remote)
{
    int status = remote ? remote->ops.progress(remote->top) : no_remote();
    return status < 0 ? status : 0;
}

struct condition {
    struct ll_transport *transport;
    const void *word;
    int width;
    enum lull_test test;
    uint64_t value;
};

static bool holds(const struct condition *condition)
{
    uint64_t value = condition->value;
    uint64_t word = condition->width == 4
                        ? __atomic_load_n((const uint32_t *)condition->word, __ATOMIC_ACQUIRE)
                        : __atomic_load_n((const uint64_t *)condition->word, __ATOMIC_ACQUIRE);
    const bool results[] = {
        [LULL_EQ] = (word == value), [LULL_NE] = (word != value), [LULL_LT] = (word < value),
        [LULL_LE] = (word <= value), [LULL_GT] = (word > value),  [LULL_GE] = (word >= value)};
    return results[condition->test];
}

static int poll_condition(void *context)
{
    const struct condition *condition = context;
    int asked = condition->transport->ops->progress(condition->transport);
    if (asked < 0)
        return asked;
    return holds(condition) ? LL_POLL_DONE : asked ? LL_POLL_MOVING : LL_POLL_IDLE;
}

static int wait_until(struct lull_remote *remote, uint64_t offset, int width, enum lull_test test,
                      uint64_t value, int64_t timeout)
{
    int status = ll_remote_check_place(remote, 0, offset, width, width);
    if (status)
        return status;
    if ((unsigned)test > LULL_GE)
        return ll_fail(EINVAL, "%d is not a comparison", (int)test);
    if (timeout < 0)
        return ll_fail(EINVAL, "the timeout cannot be negative");
    struct ll_transport *top = remote->top;
    struct condition condition = {top, (char *)top->region + offset, width, test, value};
    timeout = timeout ? ll_min(timeout, LL_FOREVER) : top->timeout;
    status = ll_remote_wait(top, poll_condition, &condition, timeout);
    if (status != LL_WAIT_EXPIRED)
        return status;
    return ll_fail(ETIMEDOUT, "the word at offset %" PRIu64 " did not reach its value within %s",
                   offset, ll_time_label(timeout).text);
}

int lull_remote_wait_until32(struct lull_remote *remote, uint64_t offset, enum lull_test test,
                             uint32_t value, int64_t timeout_ns)
{
    return wait_until(remote, offset, sizeof value, test, value, timeout_ns);
}

int lull_remote_wait_until64(struct lull_remote *remote, uint64_t offset, enum lull_test test,
                             uint64_t value, int64_t timeout_ns)
{
    return wait_until(remote, offset, sizeof value, test, value, timeout_ns);
}
