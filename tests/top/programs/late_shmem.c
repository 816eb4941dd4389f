/* PE 1 is late at one line and PE 0 at another. With an argument, they then wait for each other. */
#include <shmem.h>
#include <unistd.h>

static int flag;

int main(int argc, char **argv)
{
    (void)argv;
    shmem_init();
    int pe = shmem_my_pe();
    for (int i = 1; i <= 8; i++) {
        usleep(20000 * pe);
        shmem_barrier_all(); /* load */
        if (pe) {
            shmem_int_wait_until(&flag, SHMEM_CMP_GE, i); /* solve */
        } else {
            usleep(20000);
            shmem_int_p(&flag, i, 1);
            shmem_quiet();
        }
    }
    if (argc > 1 && pe)
        shmem_int_wait_until(&flag, SHMEM_CMP_EQ, -1); /* never */
    shmem_barrier_all();
    shmem_finalize();
    return 0;
}
