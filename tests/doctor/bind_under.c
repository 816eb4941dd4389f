/* Binds as `--bind gpu` does, on the made-up host in argv[1], and prints the mask that results. */
#include "cmd/common/host/cpus.h"
#include "cmd/run/bind.h"

#include <lull/lull.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    cpu_set_t mask;
    if (argc != 2)
        return 2;
    if (ll_bind_near_gpu_under(argv[1]))
        fputs(lull_error(), stderr);
    if (sched_getaffinity(0, sizeof mask, &mask))
        return 1;
    puts(ll_cpus_label(&mask).text);
    return 0;
}
