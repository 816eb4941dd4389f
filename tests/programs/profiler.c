/* Another preloaded tool: it wraps MPI_Recv in the PMPI way, and puts in the RTLD_NEXT way. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef uintptr_t word;
static int receives;

int MPI_Recv(word a, word b, word c, word d, word e, word f, word g)
{
    int (*next)(word, word, word, word, word, word, word) = dlsym(RTLD_DEFAULT, "PMPI_Recv");
    if (getenv("SLOW_RECEIVES"))
        usleep(20000);
    receives++;
    return next(a, b, c, d, e, f, g);
}

int puts(const char *text)
{
    int (*next)(const char *) = dlsym(RTLD_NEXT, "puts");
    fputs("wrapped ", stdout);
    return next(text);
}

__attribute__((destructor)) static void report(void)
{
    if (receives)
        fprintf(stderr, "profiler saw %d\n", receives);
}
