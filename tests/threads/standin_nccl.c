/* A stand-in for NCCL's proxy thread: it polls, and yields after every pass. */
#include <sched.h>
#include <stdatomic.h>
#include <stddef.h>
#include <sys/socket.h>

int ncclGetVersion(int *version);
int ncclGetVersion(int *version)
{
    *version = 0;
    return 0;
}

/* Returns the sum of so many bytes. */
long standin_receive(int socket, long bytes);
long standin_receive(int socket, long bytes)
{
    long sum = 0;
    for (unsigned char byte; bytes; sched_yield()) {
        if (recv(socket, &byte, 1, MSG_DONTWAIT) == 1) {
            sum += byte;
            bytes--;
        }
    }
    return sum;
}

/* As over InfiniBand, where nothing shows that data moves. */
void standin_watch(const atomic_int *done);
void standin_watch(const atomic_int *done)
{
    while (!*done)
        sched_yield();
}
