/* What workers tell the process that leads a search. Plain data, fit to send to another host. */
#ifndef AUDIT_TEAM_NEWS_H
#define AUDIT_TEAM_NEWS_H

#include "candidates/codec.h"

/* Work before `position` is done. Candidates from there to `partial_end` have been tried on the
 * first `partial_salts` salts. */
struct audit_mark {
    uint64_t position, partial_end;
    uint32_t partial_salts;
};

struct audit_tally {
    uint64_t hashes, computed, launches;
    int64_t search_ns, setup_ns; /* setup is compiling and tuning */
    uint64_t items;              /* of the last batch; 0 for the CPU */
    uint32_t group;
};

enum audit_worker_state {
    AUDIT_STARTING,
    AUDIT_SEARCHING,
    AUDIT_FINISHED,  /* this and those after it are final */
    AUDIT_SATISFIED, /* no hash is left */
    AUDIT_STOPPED,
    AUDIT_LEFT_OUT, /* finished, but for salts that it could not search */
    AUDIT_FAILED,
};

struct audit_progress {
    enum audit_worker_state state;
    uint32_t job;
    char device[24], name[160], method[80];
    char problem[320];
    struct audit_mark mark;
    uint64_t reached; /* the mark's position, but for salts that were left out */
    struct audit_tally tally;
    double candidates;           /* one tried on half of the salts counts as a half */
    int64_t began_ns, latest_ns; /* its first launch's start and its last one's end */
    uint64_t unconfirmed;        /* hits that the plain code turned down */
};

struct audit_hit {
    uint32_t job, hash, size;
    bool is_left_out; /* no password was found: this hash's salt cannot be searched */
    char password[AUDIT_MAX_PASSWORD_BYTES];
};

#endif
