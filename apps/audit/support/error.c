/* The message that goes with a negative errno. */
#include "support/error.h"

#include <lull/lull.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[1024];

void audit_record_error(const char *format, ...)
{
    char text[sizeof message];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    memcpy(message, text, strlen(text) + 1);
}

const char *audit_error(void)
{
    return message;
}

int audit_from_lull(int status)
{
    if (status < 0)
        audit_record_error("%s", lull_error());
    return status;
}
