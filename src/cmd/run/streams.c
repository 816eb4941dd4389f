/* The descriptors that this process shares with the command: see streams.h. */
#include "cmd/run/streams.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void ll_streams_leave(void)
{
    DIR *list = opendir("/proc/self/fd");
    for (struct dirent *entry; list && (entry = readdir(list));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && fd != STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
    if (list)
        closedir(list);
}

/* A process that cannot be inspected counts as holding it. So does one that is exiting, which has
 * neither descriptors nor an `exe`. */
static bool holds(pid_t pid, const struct stat *file)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *list = opendir(path);
    if (!list)
        return true;
    bool found = false;
    struct stat other;
    for (struct dirent *entry; !found && (entry = readdir(list));)
        found = !fstatat(dirfd(list), entry->d_name, &other, 0) && other.st_dev == file->st_dev &&
                other.st_ino == file->st_ino;
    found = found || fstatat(dirfd(list), "../exe", &other, 0);
    closedir(list);
    return found;
}

/* An O_PATH descriptor names a pipe without keeping it open. */
static void reopen_errors(int flags)
{
    int fd = open("/proc/self/fd/2", flags | O_CLOEXEC);
    if (fd >= 0) {
        dup2(fd, STDERR_FILENO);
        close(fd);
    }
}

bool ll_streams_follow_errors(pid_t child)
{
    /* Many programs close it just before they exit, and the summary must not be lost to that. */
    static bool closed_before;
    struct stat errors;
    if (fstat(STDERR_FILENO, &errors) || !(S_ISFIFO(errors.st_mode) || S_ISSOCK(errors.st_mode)))
        return false;
    bool closed = !holds(child, &errors), for_good = closed && closed_before;
    closed_before = closed;
    if (for_good)
        reopen_errors(O_PATH);
    return !for_good;
}

void ll_streams_regain_errors(void)
{
    int flags = fcntl(STDERR_FILENO, F_GETFL);
    if (flags >= 0 && flags & O_PATH)
        reopen_errors(O_WRONLY | O_NONBLOCK);
}
