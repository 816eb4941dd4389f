/* Places in Python. A thread reads its own frames, which nothing else changes while it is in a
 * call, and calls only those of the interpreter's functions that read constants. */
#include "hook/record/place.h"

#include "base/aside.h"
#include "base/clock.h"
#include "base/hash.h"
#include "engine/board_format.h"
#include "hook/record/python_layout.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIELD(type, object, offset) (*(const type *)((object) + (offset)))

enum { DEEPEST = 128, TAG_BITS = 7, LONGEST_FUNCTION = 256 };
enum distance { USERS, INSTALLED, PLUMBING };
enum presence { UNASKED, ASKING, ABSENT, PRESENT };

static _Atomic enum presence presence;
static struct {
    const struct python_layout *at;
    word code_type;
    int (*is_running)(void);
    word (*thread)(void);
    int (*line)(word code, int offset);
    long (*length)(word text);
    uint32_t (*character)(word text, long index);
} python;

static void look_for_python(void *unused)
{
    (void)unused;
    const char *(*version)(void) = hook_find_global("Py_GetVersion");
    size_t index = version && !strncmp(version(), "3.", 2)
                       ? strtoul(version() + 2, NULL, 10) - PYTHON_FIRST_MINOR
                       : SIZE_MAX;
    bool known = index < LL_COUNT(python_layouts) &&
                 (python.code_type = (word)hook_find_global("PyCode_Type")) &&
                 (python.is_running = hook_find_global("Py_IsInitialized")) &&
                 (python.thread = hook_find_global("PyGILState_GetThisThreadState")) &&
                 (python.line = hook_find_global("PyCode_Addr2Line")) &&
                 (python.length = hook_find_global("PyUnicode_GetLength")) &&
                 (python.character = hook_find_global("PyUnicode_ReadChar"));
    python.at = known ? &python_layouts[index] : NULL;
    /* A free-threaded or tracing build lays its objects out differently. */
    presence = known && FIELD(long, python.code_type, PYTHON_BASIC_SIZE) == python.at->code_size
                   ? PRESENT
                   : ABSENT;
}

void hook_python_look_for(void)
{
    enum presence unasked = UNASKED;
    if (presence == UNASKED && atomic_compare_exchange_strong(&presence, &unasked, ASKING))
        ll_aside(look_for_python, NULL);
}

static word own_thread(void)
{
    return presence == PRESENT && python.is_running() ? python.thread() : 0;
}

bool hook_python_runs_alone(void)
{
    word thread = own_thread();
    return thread && !FIELD(word, thread, PYTHON_PREVIOUS_THREAD) &&
           !FIELD(word, thread, PYTHON_NEXT_THREAD);
}

/* As UTF-8 and with its NUL; returns its end. Python's own encoder allocates. */
static char *put_text(char *at, const char *limit, word text)
{
    for (long i = 0; i < python.length(text) && at + 5 <= limit; i++) {
        uint32_t c = python.character(text, i);
        int more = (c > 0x7f) + (c > 0x7ff) + (c > 0xffff);
        *at++ = (char)(more ? 0xff80U >> more | c >> 6 * more : c ? c : '?');
        while (more--)
            *at++ = (char)(0x80 | (c >> 6 * more & 0x3f));
    }
    *at = '\0';
    return at + 1;
}

static enum distance distance_of(const char *file)
{
    static const char *const bindings[] = {"*/mpi4py/*",   "*/torch/*",    "*/cupy*/*",
                                           "*/numba*/*",   "*/jax/*",      "*/pycuda/*",
                                           "*/pyopencl/*", "*/shmem4py/*", "<frozen *"};
    for (size_t i = 0; i < LL_COUNT(bindings); i++)
        if (!fnmatch(bindings[i], file, 0))
            return PLUMBING;
    return !fnmatch("*-packages/*", file, 0)         ? INSTALLED
           : !fnmatch("*/lib*/python3.*/*", file, 0) ? PLUMBING
                                                     : USERS;
}

struct line {
    word key, code;
    int offset;
    const struct hook_place *place;
};

static void add_line(void *context)
{
    struct line *line = context;
    int number = python.line(line->code, line->offset);
    char text[PLACE_BYTES];
    char *name = text + sprintf(text, "%c%d", PLACE_LINE, number) + 1;
    char *file = put_text(name, name + LONGEST_FUNCTION, FIELD(word, line->code, python.at->name));
    char *end = put_text(file, text + sizeof text, FIELD(word, line->code, python.at->file));
    struct hook_place place = {.key = line->key,
                               .text = text,
                               .size = number > 0 ? (uint16_t)(end - text) : 0,
                               .distance = distance_of(file)};
    line->place = hook_place_add(&place);
}

static const struct hook_place *place_of(word frame, word code)
{
    const struct python_layout *at = python.at;
    struct line line = {.code = code,
                        .offset = at == python_layouts ? 2 * FIELD(int, frame, at->instruction)
                                                       : (int)(FIELD(word, frame, at->instruction) -
                                                               code - (word)at->code_size)};
    /* Other code may come to have this address. */
    word file = FIELD(word, code, at->file), name = FIELD(word, code, at->name);
    line.key =
        ll_hash(ll_hash(code, (word)FIELD(int, code, at->first_line) << 32 | line.offset),
                ll_hash(file + FIELD(word, file, PYTHON_HASH), FIELD(word, name, PYTHON_HASH)));
    line.place = hook_place_find(line.key);
    if (!line.place && hook_place_has_room())
        ll_aside(add_line, &line);
    return line.place;
}

const struct hook_place *hook_python_place(void)
{
    word thread = own_thread();
    if (!thread)
        return NULL;
    const struct python_layout *at = python.at;
    const struct hook_place *best = NULL;
    word frame = FIELD(word, thread, at->frame);
    if (frame && at->frame_within >= 0)
        frame = FIELD(word, frame, at->frame_within);
    for (int depth = 0; frame && depth < DEEPEST;
         depth++, frame = FIELD(word, frame, at->previous)) {
        if (at->owner >= 0 && FIELD(char, frame, at->owner) >= PYTHON_FIRST_HIDDEN_OWNER)
            continue;
        word code = FIELD(word, frame, at->code) & ~(word)TAG_BITS;
        const struct hook_place *place = code && FIELD(word, code, PYTHON_TYPE) == python.code_type
                                             ? place_of(frame, code)
                                             : NULL;
        /* Where all looks like plumbing, as in a user's own folder torch/, the outermost is best.
         */
        if (place && (!best || place->distance < best->distance || best->distance == PLUMBING))
            best = place;
        if (best && best->distance == USERS)
            break;
    }
    return best;
}
