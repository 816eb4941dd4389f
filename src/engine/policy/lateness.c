/* How late this host's sleeps end. Long sleeps reach deeper idle states, so they count apart. */
#include "engine/policy/lateness.h"

#include "base/clock.h"

/* Near the kernel's default timer slack. */
#define FIRST_GUESS (40 * LL_US)
/* KVM holds on to an idle virtual core for the first; the deepest idle states need the second. */
#define LONGEST_WARM_SLEEP (200 * LL_US)
#define LONGEST_SHALLOW_SLEEP (2 * LL_MS)

enum {
    /* The fewest of which the latest can be left out as chance. */
    SAMPLES_TO_JUDGE = 3,
    /* Figures that keep a thread awake get no new samples. They halve in 22 waits instead. */
    FADING = 32,
};

static int class_of(int64_t length)
{
    return length < LONGEST_WARM_SLEEP ? 0 : length < LONGEST_SHALLOW_SLEEP ? 1 : 2;
}

void ll_lateness_init(struct ll_lateness *lateness)
{
    for (int i = 0; i < LL_LATENESS_CLASSES; i++)
        lateness->by_length[i] =
            (struct ll_lateness_class){.usual = FIRST_GUESS, .high = 2 * FIRST_GUESS};
}

void ll_lateness_add(struct ll_lateness *lateness, int64_t length, int64_t late)
{
    struct ll_lateness_class *class = &lateness->by_length[class_of(length)];
    class->sample[class->count++ % LL_LATENESS_SAMPLES] = late;
    int count = (int)ll_min(class->count, LL_LATENESS_SAMPLES);
    if (count < SAMPLES_TO_JUDGE)
        return;
    int64_t sorted[LL_LATENESS_SAMPLES];
    for (int i = 0; i < count; i++) {
        int at = i;
        for (; at && sorted[at - 1] > class->sample[i]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = class->sample[i];
    }
    class->usual = sorted[count / 2];
    class->high = sorted[count - 2];
}

int64_t ll_lateness_usual(const struct ll_lateness *lateness, int64_t length)
{
    return lateness->by_length[class_of(length)].usual;
}

int64_t ll_lateness_high(const struct ll_lateness *lateness, int64_t length)
{
    return lateness->by_length[class_of(length)].high;
}

void ll_lateness_fade(struct ll_lateness *lateness)
{
    for (int i = 0; i < LL_LATENESS_CLASSES; i++) {
        struct ll_lateness_class *class = &lateness->by_length[i];
        if (class->high > 2 * FIRST_GUESS) {
            class->usual -= class->usual / FADING;
            class->high -= class->high / FADING;
        }
    }
}
