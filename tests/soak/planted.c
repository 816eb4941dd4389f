/* Faults that the soak must find, one for each of its checks. Linked into the MPI program, this
 * commits the one that SOAK_PLANTED names. */
#include <fcntl.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAK = 256 << 10, FIRST_FAULTY_CALL = 8 };

static bool planted(const char *name)
{
    const char *wanted = getenv("SOAK_PLANTED");
    return wanted && !strcmp(wanted, name);
}

static void leave_a_process(void)
{
    if (fork())
        return;
    setsid();
    closefrom(0); /* A launcher waits for those who hold its pipes. */
    execlp("sleep", "sleep", "600", NULL);
    _exit(EXIT_FAILURE);
}

static void leak(void)
{
    static void *volatile block;
    if (planted("memory") && (block = malloc(LEAK)))
        memset(block, 1, LEAK);
    if (planted("descriptors"))
        dup(STDERR_FILENO);
    if (planted("mappings"))
        block = mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

int MPI_Bcast(void *buffer, int count, MPI_Datatype type, int root, MPI_Comm comm)
{
    static int calls;
    int result = PMPI_Bcast(buffer, count, type, root, comm);
    leak();
    if (++calls != FIRST_FAULTY_CALL)
        return result;
    while (planted("hang"))
        pause();
    if (planted("result"))
        *(char *)buffer ^= 1;
    if (planted("crash"))
        _exit(EXIT_FAILURE);
    if (planted("file"))
        close(creat("stray", 0600));
    if (planted("segment"))
        close(shm_open("/stray", O_CREAT | O_RDWR, 0600));
    if (planted("process"))
        leave_a_process();
    return result;
}
