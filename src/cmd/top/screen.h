/* The live screen of `lull top`. */
#ifndef LULL_CMD_TOP_SCREEN_H
#define LULL_CMD_TOP_SCREEN_H

#include "cmd/top/view.h"

/* Runs until the user quits or the job that they named ends. Returns a negative errno, having shown
 * nothing, if this host or terminal can have no such screen. */
int top_screen(const struct top_subject *subject);

#endif
