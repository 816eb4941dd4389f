/* The message that goes with a negative errno. */
#ifndef LULL_CORE_ERROR_H
#define LULL_CORE_ERROR_H

/* Stores this thread's message for lull_error() and returns -code.
 * The arguments may include lull_error() itself, to add context to it. */
int ll_fail(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
