/* A program with two modules, each opened with RTLD_LOCAL and bound to its own MPI: a real one, and
 * a serial stand-in. The macro MODULE or STAND_IN chooses one of those parts.
 *
 *   two_mpis FIRST_MODULE SECOND_MODULE */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier): for RTLD_NEXT
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

#if defined(STAND_IN)
// clang-format off
int MPI_Init(int *argc, char ***argv) { return 0; }
int MPI_Comm_size(MPI_Comm comm, int *size) { *size = 1; return 0; }
int MPI_Finalize(void) { return 0; }
// clang-format on
#elif defined(MODULE)
int size_of_world(int step)
{
    int size = -1;
    if (step == 0)
        MPI_Init(NULL, NULL);
    for (int i = 0; i < 100; i++)
        MPI_Comm_size(WORLD, &size);
    if (step == 2)
        MPI_Finalize();
    return size;
}
#else
int main(int argc, char **argv)
{
    int found = dlsym(RTLD_NEXT, "MPI_Send") != NULL, sizes[6];
    void *modules[] = {dlopen(argv[1], RTLD_NOW), dlopen(argv[2], RTLD_NOW)};
    for (int i = 0; i < 6; i++)
        sizes[i] = ((int (*)(int))dlsym(modules[i % 2], "size_of_world"))(i / 2);
    printf("next=%d sizes %d %d, %d %d, %d %d\n", found, sizes[0], sizes[1], sizes[2], sizes[3],
           sizes[4], sizes[5]);
    return 0;
}
#endif
