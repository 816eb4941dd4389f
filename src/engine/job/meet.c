/* How ranks with no common `lull run` above them find one job, without a file or a message.
 *
 * The first to bind an abstract socket named after the launch owns the job. The others connect,
 * learn its process id from the kernel, and open the job that it holds. Nobody ever accepts. */
#include "engine/job/job.h"

#include "base/clock.h"
#include "base/descriptor.h"
#include "base/sleep.h"
#include "engine/job/launcher.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A connection is refused between the owner's bind and its listen. */
enum { ATTEMPTS = 50 };

static int owner_of(int connection)
{
    struct ucred owner;
    socklen_t size = sizeof owner;
    bool known = getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &owner, &size) == 0;
    return known && owner.uid == geteuid() ? owner.pid : 0;
}

/* Returns the owner's process id, or 0 if this process is the owner or must stay alone. */
static int find_owner(uint64_t key)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    int length = snprintf(name.sun_path + 1, sizeof name.sun_path - 1, LL_JOB_NAME "%u-%llx",
                          geteuid(), (unsigned long long)key);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), owner = 0;
    if (fd < 0)
        return 0;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (bind(fd, (struct sockaddr *)&name, size) == 0) {
            listen(fd, LL_JOB_MAX_PROCESSES);
            ll_descriptor_put_away(fd); /* It stays open for as long as the owner lives. */
            return 0;
        }
        if (connect(fd, (struct sockaddr *)&name, size) == 0) {
            owner = owner_of(fd);
            break;
        }
        if (errno != ECONNREFUSED)
            break;
        ll_sleep_until(LL_SLEEP_AUTO, ll_now() + LL_MS);
    }
    close(fd);
    return owner;
}

int ll_job_meet(struct ll_job_handle *handle)
{
    /* Created first, so that an owner always holds its job by the time it can be found. */
    int status = ll_job_create(handle);
    uint64_t key = ll_launcher_key();
    int owner = !status && key ? find_owner(key) : 0;
    struct ll_job_handle shared;
    if (owner && ll_job_open_held_by(&shared, owner) == 0) {
        munmap(handle->job, sizeof *handle->job);
        close(handle->fd);
        *handle = shared;
    }
    return status;
}
