/* Progress on standard error. */
#include "cmd/common/progress.h"

#include "base/clock.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BETWEEN_LOG_LINES (5 * LL_S)
/* A line that wraps cannot be redrawn. */
enum { WIDEST_LINE = 79 };

static int64_t next_line;
static int drawn_width;

bool cli_progress_is_due(void)
{
    return ll_now() >= next_line;
}

void cli_progress_show(const char *format, ...)
{
    char line[WIDEST_LINE + 1] = "lull: ";
    size_t lead = strlen(line);
    va_list args;
    va_start(args, format);
    vsnprintf(line + lead, sizeof line - lead, format, args);
    va_end(args);
    if (isatty(STDERR_FILENO)) {
        fprintf(stderr, "\r%-*s", drawn_width, line);
        drawn_width = (int)strlen(line);
    } else {
        fprintf(stderr, "%s\n", line);
        next_line = ll_now() + BETWEEN_LOG_LINES;
    }
}

void cli_progress_end(void)
{
    if (drawn_width)
        fprintf(stderr, "\r%*s\r", drawn_width, "");
    drawn_width = 0;
}
