/* A plain loop on MPI RMA: post, then flush. Compiled once for each MPI's ABI. */
#include "cmd/bench/atomics/loop.h"

#include "lib/remote/mpi/rma.h"

/* An operand is the step's value itself, whose low half comes first. */
static int post(struct loop *loop, const struct step *steps, int count)
{
    static const uint64_t zero;
    const struct ll_mpi *mpi = (struct ll_mpi *)loop->remote->backend;
    enum atomics_kind kind = loop->test->op->kind;
    MPI_Datatype type = mpi->words[loop->test->width == 8];
    MPI_Op op = mpi->ops[loop->test->op->op];
    int to = loop->target, bytes = (int)loop->test->bytes, status = 0;
    for (int i = 0; !status && i < count; i++) {
        MPI_Aint place = (MPI_Aint)steps[i].offset;
        if (kind == KIND_UPDATE)
            status = LL_MPI_CALL(MPI_Accumulate, &steps[i].value, 1, type, to, place, 1, type, op,
                                 mpi->window);
        else if (kind == KIND_FETCH)
            status = LL_MPI_CALL(MPI_Fetch_and_op, &steps[i].value, &loop->olds[i], type, to, place,
                                 op, mpi->window);
        else if (kind == KIND_COMPARE_SWAP)
            status = LL_MPI_CALL(MPI_Compare_and_swap, &steps[i].value, &zero, &loop->olds[i], type,
                                 to, place, mpi->window);
        else if (kind == KIND_PUT)
            status = LL_MPI_CALL(MPI_Put, loop->buffer, bytes, mpi->byte, to, 0, bytes, mpi->byte,
                                 mpi->window);
        else
            status = LL_MPI_CALL(MPI_Get, loop->buffer, bytes, mpi->byte, to, 0, bytes, mpi->byte,
                                 mpi->window);
    }
    return status;
}

static int wait(struct loop *loop)
{
    const struct ll_mpi *mpi = (struct ll_mpi *)loop->remote->backend;
    return LL_MPI_CALL(MPI_Win_flush, loop->target, mpi->window);
}

const struct loop_ops LL_MPI_NAME(plain_loop) = {.post = post, .wait = wait};
