/* How large a worker's next piece should be: a pure function of what it knows. */
#ifndef LULL_LIB_REMOTE_PIECE_H
#define LULL_LIB_REMOTE_PIECE_H

#include <lull/claim.h>

struct ll_pace {
    uint64_t last_piece; /* 0 before the first */
    uint64_t left;       /* items not yet claimed, when this worker last looked */
    double speed;        /* its own, in items a second */
    double total_speed;  /* of all workers */
};

/* `options` has its defaults filled in. The result may be more than is left. */
uint64_t ll_piece_size(const struct lull_claim_options *options, const struct ll_pace *pace);

#endif
