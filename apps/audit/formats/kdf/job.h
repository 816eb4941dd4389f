/* What the kernels know of one salt and its targets. For host and device. */
#ifndef AUDIT_FORMATS_KDF_JOB_H
#define AUDIT_FORMATS_KDF_JOB_H

#ifndef LULL_FUNCTION
#include "formats/kdf/portable.h"
#endif

enum { KDF_MESSAGE_WORDS = 64 };

/* The part of a hash's first input that all candidates of one length share. */
struct kdf_message {
    uint64_t words[KDF_MESSAGE_WORDS]; /* the rest are zeros */
    uint64_t size;                     /* in bytes */
};

/* After it come the first four bytes of each target, as ascending big-endian numbers. */
struct kdf_job {
    struct kdf_message message;
    uint64_t target_count;
};

/* The candidates of one block that take places `at` .. at + count - 1 in a batch. */
struct kdf_part {
    uint64_t first; /* in the block */
    uint32_t at, count;
    uint64_t distinct; /* a rehearsal starts over after so many */
};

#endif
