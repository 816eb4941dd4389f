/* The message that goes with a negative errno. */
#ifndef AUDIT_SUPPORT_ERROR_H
#define AUDIT_SUPPORT_ERROR_H

#include <errno.h>

/* Stores this thread's message and gives -code. The arguments may include audit_error(). */
#define audit_fail(code, ...) (audit_record_error(__VA_ARGS__), -(code))
#define audit_no_memory() audit_fail(ENOMEM, "out of memory")

void audit_record_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
const char *audit_error(void);

/* Passes on what a call into Lull returned, with its message if it failed. */
int audit_from_lull(int status);

#endif
