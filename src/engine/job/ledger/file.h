/* Putting a record into a ledger's folder, which all users and hosts share. */
#ifndef LULL_ENGINE_JOB_LEDGER_FILE_H
#define LULL_ENGINE_JOB_LEDGER_FILE_H

#include "engine/job/ledger/record.h"

#include <stddef.h>

/* Where a record stands. Starts as zeros. */
struct ll_ledger_place {
    char file[128];
    int64_t offset;
};

/* Writes the record over the one at `place`, or else adds it. Returns 0 or a negative errno. */
int ll_ledger_put(const char *folder, const struct ll_ledger_record *record,
                  struct ll_ledger_place *place);

/* Whether a file may grow to this size. One that passes `ulimit -f` would end the program. */
bool ll_file_may_reach(size_t size);

#endif
