/* The message that goes with a negative errno. */
#include "core/error.h"

#include <lull/lull.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[512];

int ll_record_error(int code, const char *format, ...)
{
    char text[sizeof message];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    memcpy(message, text, strlen(text) + 1);
    return code;
}

const char *lull_error(void)
{
    return message;
}

const char *lull_version(void)
{
    return LULL_VERSION;
}
