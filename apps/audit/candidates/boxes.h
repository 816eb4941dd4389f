/* Covers all strings of some lengths exactly once, likeliest first, with boxes: a range of ranks
 * at each place. A box is a plain product, so a device can expand it.
 *
 * Boxes grow with the number of candidates given so far. The first, which a slow format never gets
 * past, are finely ordered, and a fast format soon has boxes that fill many launches.
 * Only + - * / are used, so every host gets the same order. */
#ifndef AUDIT_CANDIDATES_BOXES_H
#define AUDIT_CANDIDATES_BOXES_H

#include "candidates/statistics.h"

/* below[place][rank] is the chance of a lower rank at that place. */
struct audit_odds {
    double of_length;
    double below[AUDIT_STATISTICS_LENGTH][AUDIT_STATISTICS_CHARACTERS + 1];
};

struct audit_box {
    double chance; /* of one candidate in its likeliest part */
    uint32_t serial, length;
    struct audit_ranks {
        uint16_t first, count;
    } places[AUDIT_STATISTICS_LENGTH];
};

/* Fill in `odds` and `factor`, and zero the rest. */
struct audit_boxes {
    const struct audit_odds *odds; /* by length */
    double factor;                 /* the candidates that a mask makes of each string */
    double given;
    struct audit_box *heap;
    size_t count, capacity;
    uint32_t serial;
};

int audit_boxes_add_length(struct audit_boxes *boxes, uint32_t length, uint32_t characters);

/* Returns 1, or 0 at the end. */
int audit_boxes_next(struct audit_boxes *boxes, struct audit_box *box);
void audit_boxes_free(struct audit_boxes *boxes);

#endif
