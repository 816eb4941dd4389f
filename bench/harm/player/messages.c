/* Steps of point-to-point messages, and the errors that they can make. */
#include "step.h"

enum { TAG = 5 };

static void start_send(struct part *part, int count, int peer, MPI_Request *request)
{
    if (part->step.send == W_persistent) {
        succeeded(part,
                  MPI_Send_init(part->out, count, part->type, peer, TAG, part->comm, request));
        succeeded(part, MPI_Start(request));
    } else {
        succeeded(part, (part->step.send == W_synchronous ? MPI_Issend : MPI_Isend)(
                            part->out, count, part->type, peer, TAG, part->comm, request));
    }
}

static void forget_send(struct part *part, MPI_Request *request)
{
    if (part->step.send == W_persistent)
        succeeded(part, MPI_Request_free(request));
}

static void send(struct part *part, int peer)
{
    int count = part->count + (part->step.error == W_truncate);
    if (part->step.loop == W_block && part->step.send != W_persistent) {
        succeeded(part, (part->step.send == W_synchronous ? MPI_Ssend : MPI_Send)(
                            part->out, count, part->type, peer, TAG, part->comm));
        return;
    }
    MPI_Request request;
    start_send(part, count, peer, &request);
    complete(part, 1, &request);
    forget_send(part, &request);
}

/* Returns the sender. */
static int probe(struct part *part, int peer, MPI_Message *message)
{
    MPI_Status status = blank_status();
    int code, found = 0;
    if (part->step.loop < W_test)
        code = part->step.receive == W_probe
                   ? MPI_Probe(peer, MPI_ANY_TAG, part->comm, &status)
                   : MPI_Mprobe(peer, MPI_ANY_TAG, part->comm, message, &status);
    else if (part->step.receive == W_probe)
        POLL(part, code, found, MPI_Iprobe(peer, MPI_ANY_TAG, part->comm, &found, &status));
    else
        POLL(part, code, found,
             MPI_Improbe(peer, MPI_ANY_TAG, part->comm, &found, message, &status));
    succeeded(part, code);
    note_status(part, &status);
    return status.MPI_SOURCE;
}

/* Returns the sender. A send that is under way, in requests[1], is completed along with it. */
static int receive(struct part *part, int peer, int count, MPI_Request *requests)
{
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status = blank_status();
    if (part->step.receive != W_direct)
        peer = probe(part, peer, &message);

    bool matched = part->step.receive == W_mprobe;
    if (part->step.loop == W_block) {
        succeeded(part, matched ? MPI_Mrecv(part->in, part->count, part->type, &message, &status)
                                : MPI_Recv(part->in, part->count, part->type, peer, TAG, part->comm,
                                           &status));
        complete(part, count - 1, requests + 1);
    } else {
        succeeded(part, matched ? MPI_Imrecv(part->in, part->count, part->type, &message, requests)
                                : MPI_Irecv(part->in, part->count, part->type, peer, TAG,
                                            part->comm, requests));
        status = complete(part, count, requests);
    }
    note_status(part, &status);
    return status.MPI_SOURCE;
}

static int receive_alone(struct part *part, int peer)
{
    MPI_Request request;
    return receive(part, peer, 1, &request);
}

/* Calls that fail the check of their arguments, and so must neither wait nor take a message. */
static void make_bad_calls(struct part *part, int peer)
{
    int to = part->step.error == W_rank ? part->ranks + 5 : peer;
    int tag = part->step.error == W_tag ? -77 : TAG;
    int count = part->step.error == W_count ? -1 : part->count;
    MPI_Status status = blank_status();
    succeeded(part, MPI_Probe(peer, TAG, part->comm, MPI_STATUS_IGNORE));
    succeeded(part, MPI_Send(part->out, count, part->type, to, tag, part->comm));
    succeeded(part, MPI_Recv(part->in, count, part->type, to, tag, part->comm, &status));
    succeeded(part, MPI_Sendrecv(part->out, count, part->type, to, tag, part->in, part->count,
                                 part->type, peer, TAG, part->comm, &status));
    note_status(part, &status);
}

/* Each rank of the lower half with one of the upper. With an odd number, the last has none. */
void play_pingpong(struct part *part)
{
    int half = part->ranks / 2;
    if (part->rank < half) {
        send(part, part->rank + half);
        receive_alone(part, part->rank + half);
    } else if (part->rank < 2 * half) {
        if (part->step.error > W_truncate)
            make_bad_calls(part, part->rank - half);
        receive_alone(part, part->rank - half);
        send(part, part->rank - half);
    }
}

static int neighbour(const struct part *part, int side)
{
    return (part->rank + part->ranks + side) % part->ranks;
}

void play_ring(struct part *part)
{
    MPI_Request requests[2];
    start_send(part, part->count, neighbour(part, 1), requests + 1);
    receive(part, neighbour(part, -1), 2, requests);
    forget_send(part, requests + 1);
}

void play_sendrecv(struct part *part)
{
    int to = neighbour(part, 1), from = neighbour(part, -1);
    MPI_Status status = blank_status();
    if (part->step.call == W_replace)
        succeeded(part, MPI_Sendrecv_replace(part->out, part->count, part->type, to, TAG, from, TAG,
                                             part->comm, &status));
    else
        succeeded(part, MPI_Sendrecv(part->out, part->count + (part->step.error == W_truncate),
                                     part->type, to, TAG, part->in, part->count, part->type, from,
                                     TAG, part->comm, &status));
    note_status(part, &status);
}

/* Rank 0 answers whoever asks. The last message could be anyone's, so it ends on one of its own. */
void play_farm(struct part *part)
{
    if (part->rank) {
        send(part, 0);
        receive_alone(part, 0);
        return;
    }
    for (int i = 1; i < part->ranks; i++)
        send(part, receive_alone(part, MPI_ANY_SOURCE));
    succeeded(part, MPI_Sendrecv(part->out, part->count, part->type, 0, TAG, part->in, part->count,
                                 part->type, 0, TAG, part->comm, MPI_STATUS_IGNORE));
}
