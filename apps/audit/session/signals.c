/* The signals that a search answers. */
#include "session/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool stop_asked, status_asked;

static void note(int number)
{
    *(number == SIGUSR1 ? &status_asked : &stop_asked) = true;
}

static void listen_for(int number, int flags)
{
    struct sigaction action = {.sa_handler = note, .sa_flags = SA_RESTART | flags}, old;
    /* Under nohup, a hang-up stays ignored. */
    if (number != SIGHUP || (!sigaction(number, NULL, &old) && old.sa_handler != SIG_IGN))
        sigaction(number, &action, NULL);
}

void audit_signals_catch(void)
{
    listen_for(SIGINT, (int)SA_RESETHAND);
    listen_for(SIGTERM, 0);
    listen_for(SIGHUP, 0);
    listen_for(SIGUSR1, 0);
    /* Neither a reader that has gone nor a limit on file size may cost results. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool audit_signals_stop_asked(void)
{
    return stop_asked;
}

bool audit_signals_status_asked(void)
{
    return atomic_exchange(&status_asked, false);
}
