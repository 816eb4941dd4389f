/* spinners MODE: a thread waits in one way until it has used some CPU time, or has slept 100
 * times. Prints how often it slept, and what it received. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

long standin_receive(int socket, long bytes);
void standin_watch(const atomic_int *done);

static const char *mode;
static atomic_int done, waiter;
static int sockets[2];
static long received;

static void work(void)
{
    struct timespec from, to;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &from);
    do
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &to);
    while ((to.tv_sec - from.tv_sec) * 1000000000 + to.tv_nsec - from.tv_nsec < 300000);
}

static void *wait_in_mode(void *result)
{
    waiter = (int)syscall(SYS_gettid);
    if (!strcmp(mode, "socket"))
        received = standin_receive(sockets[0], 3);
    if (!strcmp(mode, "no-socket"))
        standin_watch(&done);
    while (!done) {
        if (!strcmp(mode, "works"))
            work();
        if (!strcmp(mode, "sleeps"))
            usleep(1000);
        else if (strcmp(mode, "flag") != 0)
            sched_yield();
    }
    pthread_exit(result);
}

static long sleeps(void)
{
    char line[256];
    long count = 0;
    snprintf(line, sizeof line, "/proc/self/task/%d/status", waiter);
    FILE *file = fopen(line, "r");
    while (file && fgets(line, sizeof line, file))
        if (!strncmp(line, "voluntary", strlen("voluntary")))
            count = atol(strchr(line, ':') + 1);
    if (file)
        fclose(file);
    return count;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    clockid_t clock;
    mode = argv[argc - 1];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) ||
        pthread_create(&thread, NULL, wait_in_mode, &thread) ||
        pthread_getcpuclockid(thread, &clock))
        return 1;
    /* On a busy machine a thread that yields gets next to no time, so it is given a deadline too.
     */
    long slept = 0, most_ms = !strcmp(mode, "flag") ? 700 : 350;
    struct timespec used = {0};
    for (time_t began = time(NULL); slept < 100 && used.tv_nsec < most_ms * 1000000 &&
                                    !used.tv_sec && time(NULL) - began < 10;) {
        usleep(10000);
        slept = sleeps();
        clock_gettime(clock, &used);
    }
    done = 1;
    void *result = NULL;
    if (write(sockets[1], "abc", 3) != 3 || pthread_join(thread, &result) || result != &thread)
        return 1;
    printf("{\"sleeps\": %ld, \"cpu\": %.3f, \"received\": %ld}\n", slept,
           (double)used.tv_sec + (double)used.tv_nsec * 1e-9, received);
    return 0;
}
