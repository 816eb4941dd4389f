/* How late this host's sleeps end. Long sleeps reach deeper idle states, so they count apart. */
#ifndef LULL_ENGINE_POLICY_LATENESS_H
#define LULL_ENGINE_POLICY_LATENESS_H

#include <stdint.h>

enum { LL_LATENESS_CLASSES = 3, LL_LATENESS_SAMPLES = 16 };

struct ll_lateness {
    struct ll_lateness_class {
        int64_t sample[LL_LATENESS_SAMPLES];
        unsigned count;
        int64_t usual, high;
    } by_length[LL_LATENESS_CLASSES];
};

void ll_lateness_init(struct ll_lateness *lateness);
void ll_lateness_add(struct ll_lateness *lateness, int64_t length, int64_t late);

/* The median, and a bound that about one sleep in eight passes, for a sleep of `length`. */
int64_t ll_lateness_usual(const struct ll_lateness *lateness, int64_t length);
int64_t ll_lateness_high(const struct ll_lateness *lateness, int64_t length);

/* Pulls the estimates down a little. Without it, a bad spell that made every sleep
 * look too risky would never be corrected, since only sleeps give samples. */
void ll_lateness_fade(struct ll_lateness *lateness);

#endif
