/* A program for the stand-in CUDA driver that is an awkward host for a preloaded library.
 *
 *   guest [CASE [ARGUMENT...]]
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "programs/stack_depth.h"

int cuDevicePrimaryCtxRetain(void **context, int device);
int cuCtxSetCurrent(void *context);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   void *, void **, void **);
int cuStreamSynchronize(void *stream);
int cuStreamQuery(void *stream);

enum { CYCLES = 8, KERNEL_NS = 5000000 };

/* The stand-in's kernel runs for as long as its argument says. */
static int launch(void)
{
    static int64_t length = KERNEL_NS;
    return cuLaunchKernel(&length, 1, 1, 1, 32, 1, 1, 0, NULL, (void *[]){&length}, NULL);
}

static void *work(void *failures)
{
    void *context = NULL;
    int count = cuDevicePrimaryCtxRetain(&context, 0) != 0;
    count += cuCtxSetCurrent(context) != 0;
    for (int i = 0; i < CYCLES; i++)
        count += launch() || cuStreamSynchronize(NULL);
    count += launch() != 0;
    while (cuStreamQuery(NULL))
        continue;
    *(int *)failures = count;
    return NULL;
}

static int work_here(void)
{
    int failures = -1;
    work(&failures);
    return failures;
}

static void *work_while_cancelled(void *failures)
{
    pthread_cancel(pthread_self());
    return work(failures); /* The thread's destructors run with the request pending too. */
}

static int cancelled(char **arguments)
{
    (void)arguments;
    int failures = -1;
    void *ending = NULL;
    pthread_t thread;
    if (pthread_create(&thread, NULL, work_while_cancelled, &failures) ||
        pthread_join(thread, &ending))
        return 1;
    printf("failures=%d cancelled=%d\n", failures, ending == PTHREAD_CANCELED);
    return work_here();
}

static void *look_up_and_work(void *failures)
{
    return dlsym(RTLD_DEFAULT, "cuLaunchKernel") ? work(failures) : NULL;
}

static int stack(char **arguments)
{
    (void)arguments;
    int failures = -1;
    printf("%zu\n", stack_depth_of(look_up_and_work, &failures));
    return failures;
}

/* As a daemon does: closes what it does not know, and gives the numbers to files of its own. */
static int descriptors(char **arguments)
{
    enum { MOST = 256 };
    int failures = work_here(), lowest = (int)strtol(arguments[1], NULL, 10);
    for (int fd = lowest; fd < MOST; fd++)
        close(fd);
    int data = open(arguments[0], O_WRONLY | O_CREAT | O_APPEND, 0600);
    for (int fd = lowest; fd < MOST; fd++)
        failures += dup2(data, fd) != fd;
    return failures + work_here() + (write(data, "data\n", 5) != 5);
}

static int execute(char **arguments)
{
    return work_here() || chdir("/") || execvp(arguments[0], arguments);
}

/* Works, moves to another folder, and works in a thread, which needs more room in the profile. */
static int move(char **arguments)
{
    int failures = -1;
    pthread_t thread;
    return work_here() || chdir(arguments[0]) || pthread_create(&thread, NULL, work, &failures) ||
           pthread_join(thread, NULL) || failures;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*run)(char **arguments);
    } cases[] = {{"cancelled", cancelled},
                 {"stack", stack},
                 {"descriptors", descriptors},
                 {"exec", execute},
                 {"move", move}};
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (!strcmp(argv[1], cases[i].name))
            return cases[i].run(argv + 2);
    return argc > 1 ? 2 : work_here();
}
