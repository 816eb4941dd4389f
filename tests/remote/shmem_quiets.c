/* An OpenSHMEM program whose quiets end at once for a long time, and then have to wait. */
#include <shmem.h>
#include <stdio.h>
#include <unistd.h>

enum { PROMPT = 200000, SLOW = 4 };

int main(void)
{
    /* Unlike the heap, it is reached only while its PE is inside the library. */
    static long served;
    shmem_init();
    long *heap = shmem_calloc(1, sizeof *heap);
    shmem_barrier_all(); /* Open MPI clears the memory after its own. */
    int me = shmem_my_pe();
    for (int i = 0; me == 0 && i < PROMPT; i++) {
        shmem_long_atomic_add(heap, 1, 1);
        shmem_quiet();
    }
    for (int i = 1; i <= SLOW; i++) {
        shmem_barrier_all();
        if (me == 0) {
            shmem_long_wait_until(heap, SHMEM_CMP_EQ, i);
            shmem_long_atomic_add(&served, 1, 1);
            shmem_quiet();
        } else {
            shmem_long_atomic_inc(heap, 0);
            usleep(200000);
        }
    }
    shmem_barrier_all();
    if (me == 1)
        printf("%ld %ld\n", *heap, served);
    shmem_finalize();
    return 0;
}
