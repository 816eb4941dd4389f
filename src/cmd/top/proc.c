/* What /proc says of a process. */
#include "cmd/top/proc.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/common/names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Numbered as in proc(5). */
enum { PARENT = 4, USER_TICKS = 14, SYSTEM_TICKS = 15, THREADS = 20, START_TICKS = 22 };

struct top_proc top_proc_read(int pid)
{
    struct top_proc proc = {0};
    char path[32], text[1024], *name, *rest;
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    if (ll_read_text(path, text, sizeof text) <= 0 || !(name = strchr(text, '(')) ||
        !(rest = strrchr(name, ')')) || strlen(rest) < strlen(") R"))
        return proc;
    snprintf(proc.name, sizeof proc.name, "%.*s", (int)(rest - name - 1), name + 1);
    ll_make_printable(proc.name);
    proc.state = rest[2];
    rest += strlen(") R");
    int64_t field[START_TICKS + 1], tick = LL_S / sysconf(_SC_CLK_TCK);
    for (int i = PARENT; i <= START_TICKS; i++)
        field[i] = strtoll(rest, &rest, 10);
    /* A process whose first thread has ended looks like a zombie. */
    if (proc.state == 'Z' || proc.state == 'X')
        proc.state = field[THREADS] > 1 ? 'S' : 0;
    proc.parent = (int)field[PARENT];
    proc.cpu = (field[USER_TICKS] + field[SYSTEM_TICKS]) * tick;
    proc.age = ll_clock(CLOCK_BOOTTIME) - field[START_TICKS] * tick;
    return proc;
}

bool top_proc_descends(int pid, int ancestor)
{
    while (pid > 0 && pid != ancestor)
        pid = top_proc_read(pid).parent;
    return pid > 0;
}
