/* Mask mode: one mask at each length of a range. */
#include "candidates/mode.h"
#include "support/array.h"

#include <stdlib.h>
#include <sys/param.h>

struct lengths {
    struct audit_mode mode;
    const struct audit_pattern *mask;
    int next, last;
};

/* A shorter length cuts the mask, and a longer one repeats its last place. */
static void fit(const struct audit_pattern *mask, int length, struct audit_pattern *pattern)
{
    *pattern = *mask;
    for (; (int)pattern->length < length; pattern->length++)
        pattern->sets[pattern->length] = mask->sets[mask->length - 1];
    pattern->length = (uint32_t)length;
}

static int next_length(struct audit_mode *mode, struct audit_pattern *pattern)
{
    struct lengths *self = (struct lengths *)mode;
    if (self->next > self->last)
        return 0;
    fit(self->mask, self->next++, pattern);
    return 1;
}

static void close_lengths(struct audit_mode *mode)
{
    free(mode);
}

int audit_lengths_open(const struct audit_mode_setup *setup, struct audit_mode **mode)
{
    const struct audit_plan *plan = setup->plan;
    const struct audit_format *format = setup->codec->format;
    const struct audit_pattern *mask = &setup->mask->pattern;
    if (!mask->length)
        return audit_fail(EINVAL, "the mask is empty");
    int last = plan->max_length >= 0 ? plan->max_length : MAX(plan->min_length, (int)mask->length);
    int first = plan->min_length >= 0   ? plan->min_length
                : plan->max_length >= 0 ? MIN(1, last)
                                        : last;
    if (plan->may_cut && format->cuts) {
        last = MIN(last, (int)format->max_length);
        first = MIN(first, last);
    }
    if (last > (int)format->max_length)
        return audit_fail(EINVAL, "the mask has %d places, and the limit of %s is %u", last,
                          format->name, format->max_length);
    struct lengths *self = malloc(sizeof *self);
    if (!self)
        return audit_no_memory();
    *self = (struct lengths){{.next = next_length, .close = close_lengths}, mask, first, last};
    for (int length = first; length <= last; length++) {
        struct audit_pattern pattern;
        fit(mask, length, &pattern);
        self->mode.size += audit_pattern_size(&pattern);
    }
    *mode = &self->mode;
    return 0;
}
