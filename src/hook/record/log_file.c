/* Where the call log's lines go. A program may close any descriptor and open a file of its own
 * under that number, so each write first checks that the file is still the log's. */
#include "hook/record/parts.h"

#include "base/aside.h"
#include "base/descriptor.h"
#include "hook/loader/start.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>

static struct ll_file_identity identity;
static char path[PATH_MAX]; /* empty for standard error */
static _Atomic int log_fd = -1;

static bool is_log(int fd)
{
    struct ll_file_identity now = ll_file_identity(fd);
    return now.known && identity.known && now.device == identity.device &&
           now.inode == identity.inode;
}

void log_file_open(const char *folder)
{
    if (*path && is_log(log_fd))
        close(log_fd); /* The parent's, in a forked child. */
    *path = '\0';
    log_fd = folder ? ll_descriptor_put_away(ll_profile_create_file(folder, ".log", path))
                    : STDERR_FILENO;
    identity = folder ? ll_file_identity(log_fd) : hook_start.errors;
}

bool log_file_is_open(void)
{
    return log_fd >= 0;
}

static void reopen(void *lost)
{
    int fd = ll_descriptor_put_away(open(path, O_WRONLY | O_APPEND | O_CLOEXEC));
    bool found = is_log(fd);
    if ((!atomic_compare_exchange_strong(&log_fd, (int *)lost, found ? fd : -1) || !found) &&
        fd >= 0)
        close(fd);
}

/* A pipe without a reader and a file at its size limit each raise a signal, which is not the
 * program's to suffer. This is no chore for ll_aside(), since a full pipe can block it for long. */
static bool write_quietly(int fd, const char *text, size_t size)
{
    sigset_t raised, before;
    int cancel;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
    int error = TEMP_FAILURE_RETRY(write(fd, text, size)) < 0 ? errno : 0;
    if (error == EPIPE || error == EFBIG) {
        sigdelset(&raised, error == EPIPE ? SIGXFSZ : SIGPIPE);
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    }
    pthread_setcancelstate(cancel, &cancel);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !error || error == EAGAIN;
}

void log_file_write(const char *text, size_t size)
{
    int saved = errno, fd = log_fd;
    bool intact = is_log(fd);
    if (!intact && fd >= 0 && *path) {
        ll_aside(reopen, &fd);
        intact = is_log(fd = log_fd);
    }
    if (intact && !write_quietly(fd, text, size))
        log_fd = -1;
    errno = saved;
}
