/* A ledger's records, added up. */
#ifndef LULL_CMD_SAVINGS_SAVINGS_H
#define LULL_CMD_SAVINGS_SAVINGS_H

#include "cmd/common/list.h"
#include "engine/job/ledger/record.h"

#include <stdio.h>

enum savings_by { BY_DAY, BY_USER, BY_PROGRAM, BY_COUNT };
/* Further names share one row, so that memory does not depend on what users call their programs. */
enum { SAVINGS_MOST_ROWS = 20000, SAVINGS_MOST_FAULTS = 1000 };

struct savings_row {
    char name[LL_RECORD_TEXT];
    int64_t jobs;
    double cpu, saved, spun, passed; /* the first three in seconds */
};

struct savings_table {
    LL_LIST(struct savings_row) rows;
    json_t *index;
};

/* What it takes to count a job once, though it left a record on each host. */
struct savings_share {
    uint64_t launch;
    uint32_t host;
    uint16_t row[BY_COUNT];
};

struct savings_fault {
    char *file, *why;
    int64_t line; /* 0 for the whole file */
};

/* Starts as zeros. */
struct savings {
    struct savings_row total;
    struct savings_table by[BY_COUNT];
    LL_LIST(struct savings_row) spinning; /* programs */
    int64_t records, unfinished, fault_count;
    LL_LIST(struct savings_fault) faults; /* the first of them */
    LL_LIST(struct savings_share) shares;
    bool unguarded; /* the folder lets users remove each other's files */
};

/* Reads every record in `folder` and below it. Fails only if the folder itself cannot be read. */
int savings_read(struct savings *savings, const char *folder);

void savings_add(struct savings *savings, const struct ll_ledger_record *record);
void savings_add_fault(struct savings *savings, const char *file, int64_t line, const char *why);

/* After the last record: counts the jobs, names the users, and sorts. */
void savings_finish(struct savings *savings);
void savings_free(struct savings *savings);

#endif
