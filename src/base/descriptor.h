/* Descriptors that Lull keeps open in a program that does not know of them. */
#ifndef LULL_BASE_DESCRIPTOR_H
#define LULL_BASE_DESCRIPTOR_H

#include "base/system_call.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

/* Moves it out of the way of programs that count on the lowest free descriptor, or that write to a
 * standard stream which is closed. Returns its number, which is the old one if it cannot move. */
static inline int ll_descriptor_put_away(int fd)
{
    enum { LOWEST = 200 };
    int high = -1;
    for (int lowest = LOWEST; high < 0 && lowest > fd && lowest > STDERR_FILENO; lowest /= 2)
        high = fcntl(fd, F_DUPFD_CLOEXEC, lowest); /* ulimit -n may be lower. */
    if (high < 0)
        return fd;
    close(fd);
    return high;
}

/* Which file a descriptor leads to. */
struct ll_file_identity {
    bool known;
    dev_t device;
    ino_t inode;
};

/* Keeps errno, and touches none of libc's pages. */
static inline struct ll_file_identity ll_file_identity(int fd)
{
    struct stat file = {0};
    return ll_system_call(SYS_fstat, fd, (long)&file)
               ? (struct ll_file_identity){0}
               : (struct ll_file_identity){true, file.st_dev, file.st_ino};
}

#endif
