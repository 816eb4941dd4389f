/* A program with symmetric variables of its own, which uses OpenSHMEM beside Lull. With an argument
 * it starts the library itself. Its compiler also holds Lull's declarations against the header. */
#include <lull/remote.h>
#include <shmem.h>
#include <stdio.h>

/* After the library's own header. */
#include "lib/remote/shmem/api.h"

int main(int argc, char **argv)
{
    (void)argv;
    static unsigned long own;
    struct lull_remote_options options = {
        .size = sizeof options, .region_bytes = 8, .api = LULL_OVER_SHMEM};
    struct lull_remote *remote;
    if (argc > 1)
        shmem_init();
    for (int round = 0; round < 2; round++) {
        if (lull_remote_open(&options, &remote) || lull_remote_increment64(remote, 0, 0))
            return fprintf(stderr, "%s\n", lull_error());
        shmem_ulong_atomic_add(&own, 5, 0);
        if (lull_remote_barrier(remote))
            return 1;
        shmem_barrier_all();
        if (shmem_my_pe() == 0)
            printf("%lu %lu\n", *(unsigned long *)lull_remote_region(remote), own);
        if (lull_remote_close(remote))
            return 1;
    }
    if (argc > 1)
        shmem_finalize();
    return 0;
}
