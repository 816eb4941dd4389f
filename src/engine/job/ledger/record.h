/* The ledger's format: a line of NAME=VALUE words for one job on one host. docs/site.md has it. */
#ifndef LULL_ENGINE_JOB_LEDGER_RECORD_H
#define LULL_ENGINE_JOB_LEDGER_RECORD_H

#include <stdbool.h>
#include <stdint.h>

#define LL_RECORD_MARK "lull-ledger="
/* Lines are padded to one length, so that a running job can write over its own. That is a disk
 * sector's, so that a full disk does not cut a line in two. */
enum { LL_RECORD_VERSION = 1, LL_RECORD_BYTES = 512, LL_RECORD_TEXT = 64 };

struct ll_ledger_record {
    uint64_t id, launch;
    int64_t start, uid, processes, passed;
    int64_t wall, cpu, saved, spun; /* in ms */
    bool ended;
    char host[LL_RECORD_TEXT], job[LL_RECORD_TEXT], program[LL_RECORD_TEXT];
    char runtimes[LL_RECORD_TEXT];
};

/* Returns the length of the line's start, which tells it from all other records. */
int ll_record_format(const struct ll_ledger_record *record, char line[LL_RECORD_BYTES + 1]);

#endif
