/* The message that goes with a negative errno. */
#ifndef LULL_BASE_ERROR_H
#define LULL_BASE_ERROR_H

#include <errno.h>

/* Stores this thread's message for lull_error() and returns -code.
 * The arguments may include lull_error() itself, to add context to it. */
#define ll_fail(code, ...) ll_negative(ll_record_error(code, __VA_ARGS__))

int ll_record_error(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Before a caller's function runs, so that any message afterwards is known to be from it. */
void ll_clear_error(void);

/* A failure never reads as success, even if errno was not set. */
static inline int ll_negative(int code)
{
    int negative = -code;
    return negative < 0 ? negative : -EIO;
}

#endif
