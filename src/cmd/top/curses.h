/* The little that Lull uses of ncurses, which it loads at run time and builds without.
 * tests/top/curses_layout.c holds it against the library's header. */
#ifndef LULL_CMD_TOP_CURSES_H
#define LULL_CMD_TOP_CURSES_H

#include <stdbool.h>
#include <stdio.h>

enum {
    CURSES_DOWN = 0402,
    CURSES_UP = 0403,
    CURSES_HOME = 0406,
    CURSES_NEXT_PAGE = 0522,
    CURSES_PREVIOUS_PAGE = 0523,
    CURSES_END = 0550,
    CURSES_REVERSE = 1 << 18,
    CURSES_BOLD = 1 << 21,
};

/* X(result, name, parameters). A window is a void *. */
#define CURSES_FUNCTIONS(X)                          \
    X(void *, newterm, const char *, FILE *, FILE *) \
    X(void *, newwin, int, int, int, int)            \
    X(int, endwin, void)                             \
    X(int, cbreak, void)                             \
    X(int, noecho, void)                             \
    X(int, curs_set, int)                            \
    X(int, keypad, void *, bool)                     \
    X(void, wtimeout, void *, int)                   \
    X(int, wgetch, void *)                           \
    X(int, getmaxx, const void *)                    \
    X(int, getmaxy, const void *)                    \
    X(int, werase, void *)                           \
    X(int, wmove, void *, int, int)                  \
    X(int, wclrtoeol, void *)                        \
    X(int, wattrset, void *, int)                    \
    X(int, waddnstr, void *, const char *, int)      \
    X(int, wrefresh, void *)

#endif
