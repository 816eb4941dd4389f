/* This process's board. */
#include "hook/record/board.h"

#include "base/aside.h"
#include "engine/job/boards.h"
#include "engine/job/launcher.h"
#include "hook/loader/start.h"
#include "hook/record/parts.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Showing a wait takes about a thousandth of this. */
#define LASTING (200 * LL_US)
#define CHORE_PERIOD (100 * LL_MS)

static struct ll_board unopened;
HOOK_WARM struct ll_board *hook_board = &unopened;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static int threads_before, helpers;
static bool watches_threads;

static void forget_in_child(void)
{
    hook_board = &unopened;
    once = (pthread_once_t)PTHREAD_ONCE_INIT;
    watches_threads = false;
}

static void open_aside(void *unused)
{
    (void)unused;
    static bool watching_forks;
    if (!watching_forks)
        pthread_atfork(NULL, NULL, forget_in_child);
    watching_forks = true;
    struct ll_board_room *room = ll_self_map_board();
    struct ll_profile_array array = {.kind = PROFILE_BOARD};
    struct ll_board *board = recorder_of_thread() ? ll_profile_append(&array, sizeof *board) : NULL;
    if (room && room->board.pid) /* from before an exec */
        memset(room, 0, sizeof *room);
    if (room && board)
        snprintf(room->profile, sizeof room->profile, "%s", ll_profile_path());
    if (!board && !room)
        return;
    board = board ? board : &room->board;
    board->opened = ll_now();
    board->epoch = ll_clock(CLOCK_REALTIME) - board->opened;
    __atomic_store_n(&board->pid, getpid(), __ATOMIC_RELEASE);
    if (room)
        room->board.pid = board->pid;
    __atomic_store_n(&hook_board, board, __ATOMIC_RELEASE);
}

static void open_once(void)
{
    ll_aside(open_aside, NULL);
}

void hook_board_open(void)
{
    pthread_once(&once, open_once);
}

/* A folder has two links besides those of its subfolders. */
static int count_threads(void)
{
    int saved = errno;
    struct stat tasks;
    int count = stat("/proc/self/task", &tasks) || tasks.st_nlink < 3 ? 0 : (int)tasks.st_nlink - 2;
    errno = saved;
    return count;
}

void hook_board_before_ranks(void)
{
    hook_board_open();
    threads_before = count_threads();
    /* By the environment, which the program may change later. */
    int saved = errno;
    hook_board->launch = ll_launcher_key();
    errno = saved;
}

void hook_board_ranked(uint64_t group, bool threaded)
{
    struct ll_board *board = hook_board;
    /* One runtime may start another within its own start. */
    helpers += count_threads() - threads_before;
    threads_before = count_threads();
    watches_threads |= threaded;
    board->rank = ll_self()->rank;
    board->world = ll_self()->world;
    board->group[group / BOARD_COUNTS - 1] =
        (struct board_group){group, board->rank, board->world, 0};
    board->ranked = ll_now();
}

/* Python's other threads, such as NumPy's, only compute. Without turns, a count would go stale. */
static void note_threads(bool may_count)
{
    if (!watches_threads)
        return;
    int threads = hook_python_runs_alone() ? 1 : may_count ? count_threads() - helpers : 0;
    __atomic_store_n(&hook_board->threads, threads > 0 ? threads : INT32_MAX, __ATOMIC_RELAXED);
}

bool hook_shown_look(struct hook_shown *shown, int64_t now)
{
    struct board_wait *wait = shown->wait;
    if (!shown->since)
        shown->since = now;
    if (!wait)
        return now - shown->since >= LASTING;
    __atomic_store_n(&wait->seen, now, __ATOMIC_RELAXED);
    if (now < shown->next_chore)
        return false;
    shown->next_chore = now + CHORE_PERIOD;
    if (hook_shown_flowed(shown))
        __atomic_store_n(&wait->moved, now, __ATOMIC_RELAXED);
    __atomic_store_n(&wait->flags, wait->flags & ~BOARD_NO_TURNS, __ATOMIC_RELAXED);
    note_threads(true);
    /* A process that is killed in a long wait then leaves figures that are nearly current. */
    struct recorder *recorder = recorder_of_thread();
    if (recorder && recorder_now(recorder) >= recorder->next_update)
        recorder_update(recorder);
    return wait->flags & BOARD_POLLING; /* It may poll for something else by now. */
}

/* The first thread to wait keeps the first entry, and pays for no atomic operation again. */
static struct board_wait *claim(struct hook_shown *shown)
{
    if (shown->owns_first)
        return hook_board->wait;
    hook_board_open();
    if (!shown->thread)
        shown->thread = (int)syscall(SYS_gettid);
    for (int i = 0; i < BOARD_WAITS; i++) {
        struct board_wait *wait = &hook_board->wait[i];
        if (!__atomic_load_n(&wait->thread, __ATOMIC_RELAXED) &&
            __atomic_compare_exchange_n(&wait->thread, &(int32_t){0}, shown->thread, false,
                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
            shown->owns_first = !i;
            return wait;
        }
    }
    return NULL;
}

struct board_wait *hook_show(struct hook_shown *shown, const struct hook_call *call,
                             const struct hook_place *place, enum board_wait_flag flags)
{
    bool is_kept = shown->owns_first;
    struct board_wait *wait = shown->wait = shown->wait ? shown->wait : claim(shown);
    if (!wait) {
        shown->since = 0;
        return NULL;
    }
    if (!shown->since)
        shown->since = ll_clock(CLOCK_MONOTONIC_COARSE);
    shown->next_chore =
        shown->next_chore > shown->since ? shown->next_chore : shown->since + CHORE_PERIOD;
    __atomic_store_n(&wait->version, wait->version + 1, __ATOMIC_RELAXED);
    atomic_signal_fence(memory_order_release);
#if !defined(__x86_64__)
    __atomic_thread_fence(__ATOMIC_RELEASE);
#endif
    if (wait->since != shown->since)
        wait->since = wait->seen = wait->moved = shown->since;
    wait->flags = flags;
    wait->need_count = 0;
    wait->elements = 0;
    if (!is_kept || call != shown->call)
        strncpy(wait->call, call ? hook_first_name(call) : "", sizeof wait->call - 1);
    if ((!is_kept || place != shown->place) && (wait->place_size = place ? place->size : 0))
        memcpy(wait->place, place->text, place->size);
    shown->call = call;
    shown->place = place;
    note_threads(false);
    return wait;
}
