/* What an MPI launcher tells the processes that it starts. */
#include "job/launcher.h"

#include "core/clock.h"
#include "core/hash.h"
#include "core/text.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>

static int number_in(const char *variable)
{
    const char *text = getenv(variable);
    int64_t value = 0;
    return text && ll_parse_integer(text, 0, INT_MAX, &value) ? (int)value : 0;
}

uint64_t ll_launcher_key(void)
{
    /* Hydra names no job, but gives each rank a socket to the one proxy on its host. */
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    int fd = number_in("PMI_FD");
    if (fd && getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &proxy, &size) == 0 && proxy.pid > 0)
        return ll_hash(1, (uint64_t)proxy.pid);

    static const char *const names[] = {"PMIX_NAMESPACE", "PMI_PORT", "PALS_APID", "SLURM_STEP_ID"};
    for (size_t i = 0; i < LL_COUNT(names); i++) {
        const char *name = getenv(names[i]);
        if (name)
            return ll_hash_text(ll_hash(2, (uint64_t)number_in("SLURM_JOB_ID")), name);
    }
    return 0;
}
