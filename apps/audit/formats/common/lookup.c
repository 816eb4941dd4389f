/* Finding a digest among a salt's targets. */
#include "formats/common/lookup.h"

#include <string.h>

bool audit_targets_have(const struct audit_targets *targets, const void *start, size_t size)
{
    size_t low = 0, high = targets->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        int order = memcmp(start, targets->digests + middle * targets->digest_size, size);
        if (order == 0)
            return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}
