/* The message that goes with a negative errno. */
#include "base/error.h"

#include "base/kept.h"

#include <lull/lull.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[LL_MESSAGE_BYTES];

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

void ll_clear_error(void)
{
    *message = '\0';
}

void ll_keep(struct ll_kept *kept, int status)
{
    if (kept->status < 0)
        return;
    kept->status = status;
    if (status < 0)
        memcpy(kept->message, message, sizeof message);
}

int ll_kept_status(const struct ll_kept *kept)
{
    return kept->status < 0 ? ll_fail(-kept->status, "%s", kept->message) : kept->status;
}

const char *lull_error(void)
{
    return message;
}

const char *lull_version(void)
{
    return LULL_VERSION;
}
