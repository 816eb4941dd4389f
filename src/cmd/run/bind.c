/* `--bind gpu`: pinning this process, and so the command, near its GPU. */
#include "cmd/run/bind.h"

#include "base/error.h"
#include "cmd/common/host/gpus.h"

#include <string.h>

int ll_bind_near_gpu_under(const char *root)
{
    cpu_set_t allowed, near;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return ll_fail(errno, "cannot read the affinity mask (the limit is %d CPUs): %s",
                       CPU_SETSIZE, strerror(errno));
    struct ll_gpus gpus;
    ll_gpus_read(root, &gpus);
    struct ll_gpu_request request = ll_gpu_request();
    int status = ll_gpus_near_cpus(&gpus, &request, &allowed, &near);
    if (!status && sched_setaffinity(0, sizeof near, &near))
        return ll_fail(errno, "cannot bind to CPUs %.100s: %s", ll_cpus_label(&near).text,
                       strerror(errno));
    return status;
}
