/* Texts that a job's processes refer to by number: see labels.h. */
#include "engine/job/labels.h"

#include "base/hash.h"

#include <stdio.h>
#include <string.h>

int ll_labels_number(struct ll_labels *labels, const char *text)
{
    uint64_t hash = ll_hash_text(0, text) | 1;
    for (int i = 0; i < LL_MOST_LABELS; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&labels->hash[i], &found, hash))
            memcpy(labels->text[i], text, strnlen(text, LL_LABEL_SIZE - 1));
        if (!found || found == hash)
            return i;
    }
    return -1;
}

struct ll_label_list ll_labels_list(const struct ll_labels *labels, uint32_t numbers)
{
    struct ll_label_list list = {""};
    for (numbers &= (1U << LL_MOST_LABELS) - 1; numbers;) {
        int first = __builtin_ctz(numbers);
        for (int i = first; i < LL_MOST_LABELS; i++)
            if (numbers >> i & 1 &&
                strncmp(labels->text[i], labels->text[first], LL_LABEL_SIZE) < 0)
                first = i;
        size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%.*s", used ? ", " : "",
                 LL_LABEL_SIZE, labels->text[first]);
        numbers &= ~(1U << first);
    }
    return list;
}
