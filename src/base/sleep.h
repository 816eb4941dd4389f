/* Every way in which Lull gives up the processor. */
#ifndef LULL_BASE_SLEEP_H
#define LULL_BASE_SLEEP_H

#include <stdbool.h>
#include <stdint.h>

enum ll_sleep_call {
    LL_SLEEP_AUTO, /* clock_nanosleep, or the doorbell where there is one, without timer slack */
    LL_SLEEP_NANOSLEEP,
    LL_SLEEP_USLEEP,
    LL_SLEEP_SELECT,
    LL_SLEEP_POLL,
    LL_SLEEP_FUTEX,
    LL_SLEEP_BUSY,
    LL_SLEEP_CALL_COUNT
};
extern const char *const ll_sleep_call_names[LL_SLEEP_CALL_COUNT + 1];

/* Returns no earlier than `deadline` (see ll_now), however many signals arrive. */
void ll_sleep_until(enum ll_sleep_call call, int64_t deadline);

/* Sleeps while *word is `expected`, until ll_futex_wake() names one of `bits`.
 * Returns false if the deadline came first. The word may lie in shared memory. */
bool ll_futex_wait(_Atomic uint32_t *word, uint32_t expected, uint32_t bits, int64_t deadline);
void ll_futex_wake(_Atomic uint32_t *word, uint32_t bits);

/* Sleeps for about `length`, or until one of the descriptors is ready or a signal comes. Keeps
 * errno.
 */
struct pollfd;
void ll_sleep_on(struct pollfd *descriptors, int count, int64_t length);

void ll_yield(void);

#endif
