/* A status kept with its message, to be reported later or by another thread. */
#ifndef LULL_BASE_KEPT_H
#define LULL_BASE_KEPT_H

enum { LL_MESSAGE_BYTES = 512 };

/* Starts as zeros. */
struct ll_kept {
    int status;
    char message[LL_MESSAGE_BYTES];
};

/* Does nothing once a failure is kept: the first of several is the cause. */
void ll_keep(struct ll_kept *kept, int status);

/* Returns the status, and makes a failure's message this thread's lull_error(). */
int ll_kept_status(const struct ll_kept *kept);

#endif
