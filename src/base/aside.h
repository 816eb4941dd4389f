/* Running Lull's rarer chores out of the way of the thread that it has borrowed.
 *
 * That thread's stack may be a few KiB, and printf, realpath and dlopen each need as much. It may
 * have a cancellation pending, which any open or read would act on, under Lull's locks or its
 * runtime's. So whatever formats text, touches a file or asks the loader goes through here. */
#ifndef LULL_BASE_ASIDE_H
#define LULL_BASE_ASIDE_H

/* Calls `chore` on a stack of Lull's own, with cancellation and signals held off, and keeps errno.
 * It costs two system calls, unless it is within another. A chore must not wait for long. */
void ll_aside(void (*chore)(void *context), void *context);

/* A library may define this, to have it run aside before its first chore; threads may at once. */
__attribute__((weak, visibility("hidden"))) void ll_aside_first(void);

#endif
