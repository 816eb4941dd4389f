/* Compiles only if Lull's declarations of ncurses match its header. */
#define NCURSES_NOMACROS
#include "cmd/top/curses.h"

#include <curses.h>

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #theirs)

SAME(CURSES_DOWN, KEY_DOWN);
SAME(CURSES_UP, KEY_UP);
SAME(CURSES_HOME, KEY_HOME);
SAME(CURSES_NEXT_PAGE, KEY_NPAGE);
SAME(CURSES_PREVIOUS_PAGE, KEY_PPAGE);
SAME(CURSES_END, KEY_END);
SAME(CURSES_REVERSE, A_REVERSE);
SAME(CURSES_BOLD, A_BOLD);

#define IS_DECLARED(result, name, ...) SAME(sizeof &name, sizeof(void *));
CURSES_FUNCTIONS(IS_DECLARED)
