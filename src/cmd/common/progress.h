/* Progress on standard error. A terminal gets one line that is redrawn; a log gets a whole line
 * now and then. Neither gets an escape sequence. */
#ifndef LULL_CMD_COMMON_PROGRESS_H
#define LULL_CMD_COMMON_PROGRESS_H

#include <stdbool.h>

/* Always on a terminal; in a log, once the last line is a few seconds old. */
bool cli_progress_is_due(void);

void cli_progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Wipes a terminal's line, so that other output can follow. */
void cli_progress_end(void);

#endif
