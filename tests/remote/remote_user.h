/* What the cases of remote_user share. */
#ifndef LULL_TESTS_REMOTE_USER_H
#define LULL_TESTS_REMOTE_USER_H

#include <lull/claim.h>
#include <lull/wait.h>
#include <stdio.h>
#include <stdlib.h>

enum { REGION_BYTES = 1 << 20, MS = 1000000 };
/* For what must happen, however busy the host is. */
#define PATIENCE (INT64_C(45000) * MS)

extern struct lull_remote *remote;
extern int rank, ranks;

#define CHECK(condition)                                                                     \
    do {                                                                                     \
        if (!(condition)) {                                                                  \
            fprintf(stderr, "rank %d, %s:%d: not true: %s (%s)\n", rank, __FILE__, __LINE__, \
                    #condition, lull_error());                                               \
            exit(1);                                                                         \
        }                                                                                    \
    } while (0)
#define OK(call) CHECK((call) == 0)

/* Computes, without a call into the remote. */
void stay_busy(int64_t ns);

/* Claims items one at a time, and counts them at `tally` on rank 0. */
void claim_all(uint64_t count, uint64_t tally);

void refusals(void);
void dead_target(void);
void dead_worker(void);
void dead_behind_late(void);
void barrier_beside_thread(void);
void busy_home(void);
void second_remote(void);
void one_fails(void);
void flat_memory(void);
void late(void);
void idle(void);

#endif
