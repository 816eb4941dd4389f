/* A step of a generated program, and what the files that play one share. */
#ifndef HARM_STEP_H
#define HARM_STEP_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The words of each field. The first is its default. ../steps.py says what they mean. */
// clang-format off
#define CALLS(X)                                                                                \
    X(pingpong) X(ring) X(sendrecv) X(replace) X(farm) X(barrier) X(bcast) X(reduce)            \
    X(allreduce) X(scan) X(gather) X(scatter) X(allgather) X(alltoall) X(split) X(fence)        \
    X(counter) X(flag) X(busy) X(handoff)
#define LOOPS(X)                                                                                \
    X(block) X(wait) X(waitall) X(waitany) X(waitsome) X(test) X(testall) X(testany)            \
    X(testsome) X(status)
#define BETWEENS(X) X(nothing) X(work) X(clock) X(yield) X(nap)
#define SENDS(X) X(standard) X(synchronous) X(persistent)
#define RECEIVES(X) X(direct) X(probe) X(mprobe)
#define TYPES(X) X(double) X(unsigned) X(byte) X(vector) X(struct)
#define THINKERS(X) X(first) X(last) X(each) X(all)
#define RESTS(X) X(compute) X(sleep)
#define ERRORS(X) X(none) X(truncate) X(rank) X(tag) X(count)
#define HANDLERS(X) X(returns) X(counts)
// clang-format on

#define ENUMERATOR(word) W_##word,
enum call { CALLS(ENUMERATOR) };
enum loop { LOOPS(ENUMERATOR) };
enum between { BETWEENS(ENUMERATOR) };
enum send { SENDS(ENUMERATOR) };
enum receive { RECEIVES(ENUMERATOR) };
enum type { TYPES(ENUMERATOR) };
enum thinker { THINKERS(ENUMERATOR) };
enum rest { RESTS(ENUMERATOR) };
enum error { ERRORS(ENUMERATOR) };
enum handler { HANDLERS(ENUMERATOR) };

struct step {
    int call, loop, between, send, receive, type, thinker, rest, error, handler;
    int bytes, think_us, threads, repeat;
};

/* One thread's part in a step. */
struct part {
    struct step step;
    MPI_Comm comm;
    int rank, ranks;
    int round; /* of step.repeat */

    MPI_Datatype type;
    int count; /* of `type`, in one message */
    char *out, *in;
    size_t size; /* of each buffer */

    MPI_Win window;
    void *exposed;

    /* The results. */
    uint64_t data, statuses;
    int errors, error_class, own_handler_calls, world_handler_calls;
};

/* parse.c. Reads a line such as "call=ring bytes=8", or ends the process with a message. */
struct step parse_step(char *line);

/* results.c */
void *allocate(size_t size);
void make_buffers(struct part *part);
void free_buffers(struct part *part);
void note_data(struct part *part, const void *data, size_t size);
void note_status(struct part *part, const MPI_Status *status);
bool succeeded(struct part *part, int code);
MPI_Status blank_status(void);

/* loops.c */
void think(const struct part *part);
void between_polls(const struct part *part);
/* Completes one or two requests by the step's loop, and gives the status of the first. */
MPI_Status complete(struct part *part, int count, MPI_Request *requests);
void play_busy(struct part *part);
void play_handoff(struct part *part);

/* Repeats `call` until it fails or sets `done`. The bare loop is compiled apart from the others,
 * because Lull reads a loop's machine code to learn whether it is idle. */
#define POLL(part, code, done, call)                \
    do {                                            \
        if ((part)->step.between == W_nothing)      \
            while (!((code) = (call)) && !(done)) { \
            }                                       \
        else                                        \
            while (!((code) = (call)) && !(done))   \
                between_polls(part);                \
    } while (0)

/* messages.c */
void play_pingpong(struct part *part);
void play_ring(struct part *part);
void play_sendrecv(struct part *part);
void play_farm(struct part *part);

/* collectives.c */
void barrier(struct part *part);
void play_collective(struct part *part);
void play_split(struct part *part);

/* windows.c */
bool open_window(struct part *part);
void close_window(struct part *part);
void play_fence(struct part *part);
void play_counter(struct part *part);
void play_flag(struct part *part);

#endif
