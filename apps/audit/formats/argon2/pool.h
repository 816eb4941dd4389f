/* The host memory that all threads share for Argon2. Where it does not hold a hash for each of
 * them, they take turns. */
#ifndef AUDIT_FORMATS_ARGON2_POOL_H
#define AUDIT_FORMATS_ARGON2_POOL_H

#include <stddef.h>
#include <stdint.h>

struct audit_area {
    uint64_t *words;
    size_t bytes;
    struct audit_area *next;
};

/* Areas stay mapped for the next taker while anybody has joined. */
void audit_pool_join(void);
void audit_pool_leave(void);

/* Fails as audit_pool_take() would, without taking or waiting. */
int audit_pool_check(uint64_t bytes);

/* Waits for other threads' areas if it must, so hold one at a time. Fails at once with -ENOMEM if
 * even those would be too little. */
int audit_pool_take(uint64_t bytes, struct audit_area **area);
void audit_pool_return(struct audit_area *area);

/* Fails with -ENOMEM, and says what a hash needs and what `holder` has. */
int audit_argon2_too_large(uint64_t needed, const char *holder, uint64_t available,
                           const char *measure);

#endif
