/* A program that uses no GPU and no MPI, and prints what Lull must not change for it. */
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

int main(void)
{
    puts("hello");
#ifndef STATIC
    static const char *const names[] = {"MPI_Init", "PMPI_Send", "cuLaunchKernel", "clFinish",
                                        "fopen"};
    void *program = dlopen(NULL, RTLD_NOW);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        int found = dlsym(RTLD_DEFAULT, names[i]) != NULL, error = dlerror() != NULL;
        printf("%s %d %d %d\n", names[i], found, error, dlsym(program, names[i]) != NULL);
    }
#endif
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action = {0};
        sigaction(number, NULL, &action);
        printf("%d%d", sigismember(&blocked, number), action.sa_handler == SIG_IGN);
    }
    printf("\nslack %d, open", prctl(PR_GET_TIMERSLACK, 0, 0, 0, 0));
    for (int fd = 0; fd < 1024; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            printf(" %d", fd);
    putchar('\n');
    return 0;
}
