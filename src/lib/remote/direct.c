/* Operations by the processor itself, on regions that are all mapped. */
#include "lib/remote/direct.h"

#include "base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

int ll_direct_allocate(struct ll_direct *direct)
{
    direct->regions = calloc(direct->transport.ranks, sizeof *direct->regions);
    return direct->regions ? 0 : ll_fail(ENOMEM, "no memory for a remote");
}

int ll_direct_update(struct ll_transport *transport, int op, int rank, uint64_t offset,
                     uint64_t value, int width)
{
    void *word = ll_direct_place(transport, rank, offset);
    ll_processor_atomic(op, width, word, value, 0);
    return 0;
}

int ll_direct_fetch(struct ll_transport *transport, struct ll_fetch request, uint64_t offset,
                    uint64_t value, void *old)
{
    void *word = ll_direct_place(transport, request.rank, offset);
    uint64_t expected = request.op == LL_COMPARE_SWAP ? ll_load_word(old, request.width) : 0;
    ll_store_word(old, ll_processor_atomic(request.op, request.width, word, value, expected),
                  request.width);
    return 0;
}

int ll_direct_quiet(struct ll_transport *transport)
{
    (void)transport;
    atomic_thread_fence(memory_order_seq_cst);
    return 0;
}

int ll_direct_copy(struct ll_transport *transport, const struct ll_copy *request)
{
    void *place = ll_direct_place(transport, request->rank, request->offset);
    if (request->put)
        memmove(place, request->buffer, request->bytes);
    else
        memmove(request->buffer, place, request->bytes);
    return request->wait ? ll_direct_quiet(transport) : 0;
}
