/* The live screen of `lull top`. */
#include "cmd/top/screen.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/library.h"
#include "cmd/common/columns.h"
#include "cmd/top/curses.h"
#include "cmd/top/table.h"

#include <locale.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define REFRESH LL_S

#define MEMBER(result, name, ...) result (*name)(__VA_ARGS__);
static struct {
    CURSES_FUNCTIONS(MEMBER)
} curses;

struct screen {
    void *window;
    struct top_layout layout;
    int first, page; /* the first row that is shown, and how many fit */
};

static int open_screen(struct screen *screen)
{
#define SYMBOL(result, name, ...) {#name, &curses.name, false},
    static const struct ll_symbol symbols[] = {CURSES_FUNCTIONS(SYMBOL)};
    int status = ll_library_fill("libncursesw.so.6", symbols, LL_COUNT(symbols));
    if (status)
        return status;
    setlocale(LC_CTYPE, "");
    /* ncurses would believe these over the terminal, and they may be of another window. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    const char *terminal = getenv("TERM");
    if (!terminal || !strcmp(terminal, "dumb") || !curses.newterm(NULL, stdout, stdin))
        return ll_fail(ENOTSUP, "TERM names no terminal that ncurses can draw on");
    screen->window = ll_or_die(curses.newwin(0, 0, 0, 0));
    curses.cbreak();
    curses.noecho();
    curses.curs_set(0);
    curses.keypad(screen->window, true);
    return 0;
}

static void put(const struct screen *screen, int y, const char *text, int style)
{
    int width = screen->layout.width;
    curses.wattrset(screen->window, 0);
    curses.wmove(screen->window, y, 0);
    curses.wclrtoeol(screen->window);
    curses.wattrset(screen->window, style);
    for (int x = 0; style == CURSES_REVERSE && x < width; x++)
        curses.waddnstr(screen->window, " ", 1);
    curses.wmove(screen->window, y, 0);
    curses.waddnstr(screen->window, text, (int)ll_bytes_within(text, width));
}

static void put_keys(const struct screen *screen, int y, int rows)
{
    char place[64] = "", text[192];
    if (rows > screen->page)
        snprintf(place, sizeof place, "   rows %d-%d of %d", screen->first + 1,
                 screen->first + screen->page, rows);
    snprintf(text, sizeof text, "q quit   s sort (by %s)   r reverse   g %s%s",
             top_order_names[screen->layout.order], screen->layout.ungrouped ? "group" : "ungroup",
             place);
    put(screen, y, text, CURSES_REVERSE);
}

static void draw(struct screen *screen, const struct top_view *view)
{
    enum { AROUND_THE_ROWS = 3 }; /* a blank line, the heading and the keys */
    int height = curses.getmaxy(screen->window), y = 0;
    screen->layout.width = curses.getmaxx(screen->window);
    top_lines prose = top_prose(view, screen->layout.width);
    top_lines table = top_table(view, screen->layout);
    int rows = (int)table.count - 1;
    curses.werase(screen->window);
    for (; y < (int)prose.count && y < ll_max(height / 2, height - rows - AROUND_THE_ROWS); y++)
        put(screen, y, prose.items[y].text, prose.items[y].is_named ? CURSES_BOLD : 0);
    screen->page = (int)ll_max(1, height - y - AROUND_THE_ROWS);
    screen->first = (int)ll_max(0, ll_min(screen->first, rows - screen->page));
    if (table.count && y + 1 < height)
        put(screen, ++y, table.items->text, CURSES_REVERSE);
    for (int row = screen->first + 1; row <= rows && ++y < height - 1; row++)
        put(screen, y, table.items[row].text, table.items[row].is_named ? CURSES_BOLD : 0);
    put_keys(screen, height - 1, rows);
    curses.wrefresh(screen->window);
    top_lines_free(&prose);
    top_lines_free(&table);
}

static void obey(struct screen *screen, int key)
{
    struct top_layout *layout = &screen->layout;
    if (key == 's')
        layout->order = (layout->order + 1) % TOP_ORDERS;
    layout->reversed ^= key == 'r';
    layout->ungrouped ^= key == 'g';
    screen->first += (key == CURSES_DOWN || key == 'j') - (key == CURSES_UP || key == 'k');
    screen->first +=
        screen->page * ((key == CURSES_NEXT_PAGE || key == ' ') - (key == CURSES_PREVIOUS_PAGE));
    if (key == CURSES_HOME || key == CURSES_END)
        screen->first = key == CURSES_END ? INT32_MAX / 2 : 0;
}

static bool has_hung_up(void)
{
    struct pollfd input = {.fd = STDIN_FILENO};
    return poll(&input, 1, 0) > 0;
}

/* A job whose `lull run` lives on may yet start more processes. */
static bool has_ended(const struct top_subject *subject, const struct top_view *view)
{
    const struct ll_target *target = &subject->target;
    bool runs = false;
    LL_EACH (actor, view->actors)
        runs |= top_process_of(*actor)->is_shown && (*actor)->life != LL_ENDED;
    return !runs && target->job && (target->process || target->job->supervisors <= 0);
}

int top_screen(const struct top_subject *subject)
{
    struct screen screen = {0};
    int status = open_screen(&screen);
    if (status)
        return status;
    struct top_view view = top_look(subject, NULL);
    int64_t due = ll_now() + REFRESH;
    for (int key = 0; key != 'q' && !has_ended(subject, &view) && !has_hung_up();) {
        draw(&screen, &view);
        curses.wtimeout(screen.window, (int)(ll_max(0, due - ll_now()) / LL_MS + 1));
        obey(&screen, key = curses.wgetch(screen.window));
        if (ll_now() >= due) {
            struct top_view next = top_look(subject, &view);
            top_view_free(&view);
            view = next;
            due = ll_now() + REFRESH;
        }
    }
    curses.endwin();
    if (has_ended(subject, &view))
        puts(subject->target.process ? "The process has ended." : "The job has ended.");
    top_view_free(&view);
    return 0;
}
