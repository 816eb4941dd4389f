/* Texts that a job's processes refer to by number: the names of runtimes, and their reasons for
 * leaving a wait alone. Each runtime brings its own, so the job's layout knows none of them. */
#ifndef LULL_ENGINE_JOB_LABELS_H
#define LULL_ENGINE_JOB_LABELS_H

#include <stdatomic.h>
#include <stdint.h>

enum { LL_MOST_LABELS = 16, LL_LABEL_SIZE = 120 };

/* Starts as zeros. */
struct ll_labels {
    _Atomic uint64_t hash[LL_MOST_LABELS];
    char text[LL_MOST_LABELS][LL_LABEL_SIZE];
};

/* The number of `text`, which is added if it is new; -1 if there is no room. */
int ll_labels_number(struct ll_labels *labels, const char *text);

/* The texts whose bits are set in `numbers`, in alphabetical order and with commas between. */
struct ll_label_list {
    char text[2 * LL_LABEL_SIZE];
};
struct ll_label_list ll_labels_list(const struct ll_labels *labels, uint32_t numbers);

#endif
