/* What a variant's runs show besides their ratio. */
#ifndef LULL_CMD_COMPARE_NOTES_H
#define LULL_CMD_COMPARE_NOTES_H

#include "base/text.h"
#include "cmd/compare/compare.h"

enum { MOST_NOTES = 3 };

struct note {
    const char *id;
    char message[200];
};

/* Returns their count. */
int notes_on(const struct comparison *comparison, int index, struct note notes[MOST_NOTES]);

/* A sample's value for people: a time, or the metric as a bare number. */
struct ll_label notes_value_label(const struct comparison *comparison, double value);
struct ll_label notes_seconds_label(double seconds);

#endif
