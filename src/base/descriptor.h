/* Descriptors that Lull keeps open in a program that does not know of them. */
#ifndef LULL_BASE_DESCRIPTOR_H
#define LULL_BASE_DESCRIPTOR_H

#include <fcntl.h>
#include <unistd.h>

/* Moves it out of the way of programs that count on the lowest free descriptor, or that write to a
 * standard stream which is closed. Returns its number, which is the old one if it cannot move. */
static inline int ll_descriptor_put_away(int fd)
{
    enum { LOWEST = 200 };
    int high = fcntl(fd, F_DUPFD_CLOEXEC, LOWEST);
    if (high < 0)
        return fd;
    close(fd);
    return high;
}

#endif
