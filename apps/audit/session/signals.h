/* The signals that a search answers. */
#ifndef AUDIT_SESSION_SIGNALS_H
#define AUDIT_SESSION_SIGNALS_H

#include <stdbool.h>

/* SIGINT, SIGTERM and SIGHUP ask for a stop, and a second SIGINT ends the process. */
void audit_signals_catch(void);
bool audit_signals_stop_asked(void);

/* Whether SIGUSR1 has come since the last call. */
bool audit_signals_status_asked(void);

#endif
