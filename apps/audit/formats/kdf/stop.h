/* One slow hash can outlast a whole run, so a search looks for a stop while it works. */
#ifndef AUDIT_FORMATS_KDF_STOP_H
#define AUDIT_FORMATS_KDF_STOP_H

#include "support/error.h"

#include <stdatomic.h>

static inline int audit_check_stop(const atomic_bool *stop)
{
    return stop && *stop ? audit_fail(ECANCELED, "the search was stopped") : 0;
}

#endif
