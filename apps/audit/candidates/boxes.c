/* A queue of the boxes not yet given. The best is halved until it is small enough; the halves cut
 * off go back into the queue. Stored positions depend on every number here. */
#include "candidates/boxes.h"

#include "support/array.h"

#include <stdlib.h>
#include <sys/param.h>

#define LEAST_BUDGET 64.0
#define BUDGET_SHARE (1.0 / 16) /* of all that was given before */
#define MOST_BUDGET 0x1p56

/* Fast kernels loop over the first two places, so a box that takes a GPU any time keeps at least
 * this many choices there. */
#define LARGE_BOX 0x1p26
enum { LEAST_FRONT = 400 };

static double size_of(const struct audit_box *box)
{
    double size = 1;
    for (uint32_t at = 0; at < box->length; at++)
        size *= box->places[at].count;
    return size;
}

static double chance_of(const struct audit_odds *odds, uint32_t at, uint32_t first, uint32_t count)
{
    return odds->below[at][first + count] - odds->below[at][first];
}

static uint16_t better_half(uint16_t count)
{
    return (uint16_t)((count + 1) / 2);
}

/* The place whose halving loses the least chance for the candidates that it saves; -1 if the box
 * is small enough. */
static int place_to_halve(const struct audit_boxes *self, const struct audit_box *box)
{
    const struct audit_odds *odds = &self->odds[box->length];
    double size = size_of(box) * self->factor, least_loss = 0;
    if (size <= MIN(MAX(LEAST_BUDGET, self->given * BUDGET_SHARE), MOST_BUDGET))
        return -1;
    uint32_t front = box->places[0].count * (box->length > 1 ? box->places[1].count : 1);
    int best = -1;
    for (uint32_t at = size > LARGE_BOX && front < 2 * LEAST_FRONT ? 2 : 0; at < box->length;
         at++) {
        struct audit_ranks ranks = box->places[at];
        uint16_t kept = better_half(ranks.count), cut = ranks.count - kept;
        if (!cut)
            continue;
        double whole = chance_of(odds, at, ranks.first, ranks.count);
        double lost = whole > 0 ? chance_of(odds, at, ranks.first + kept, cut) / whole : 1;
        double loss = lost * ranks.count / cut;
        if (best < 0 || loss <= least_loss) {
            best = (int)at;
            least_loss = loss;
        }
    }
    return best;
}

/* The mean chance in the part that the box would give now. */
static double best_chance(const struct audit_boxes *self, struct audit_box box)
{
    const struct audit_odds *odds = &self->odds[box.length];
    for (int at; (at = place_to_halve(self, &box)) >= 0;)
        box.places[at].count = better_half(box.places[at].count);
    double chance = odds->of_length;
    for (uint32_t at = 0; at < box.length; at++)
        chance *= chance_of(odds, at, box.places[at].first, box.places[at].count);
    return chance / size_of(&box);
}

static bool comes_before(const struct audit_box *a, const struct audit_box *b)
{
    return a->chance != b->chance ? a->chance > b->chance : a->serial < b->serial;
}

static int push(struct audit_boxes *self, struct audit_box box)
{
    if (audit_reserve(&self->heap, &self->capacity, self->count + 1, sizeof box))
        return -ENOMEM;
    box.chance = best_chance(self, box);
    box.serial = self->serial++;
    size_t at = self->count++;
    for (; at && comes_before(&box, &self->heap[(at - 1) / 2]); at = (at - 1) / 2)
        self->heap[at] = self->heap[(at - 1) / 2];
    self->heap[at] = box;
    return 0;
}

static void sink(struct audit_boxes *self, struct audit_box box)
{
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < self->count; at = child) {
        if (child + 1 < self->count && comes_before(&self->heap[child + 1], &self->heap[child]))
            child++;
        if (!comes_before(&self->heap[child], &box))
            break;
        self->heap[at] = self->heap[child];
    }
    self->heap[at] = box;
}

/* A box's chance falls as the budget grows, so it is worked out again on reaching the top. */
static struct audit_box pop(struct audit_boxes *self)
{
    struct audit_box box;
    do {
        box = self->heap[0];
        box.chance = best_chance(self, box);
        sink(self, box);
    } while (self->heap[0].serial != box.serial);
    self->count--;
    sink(self, self->heap[self->count]);
    return box;
}

int audit_boxes_add_length(struct audit_boxes *self, uint32_t length, uint32_t characters)
{
    struct audit_box box = {.length = length};
    for (uint32_t at = 0; at < length; at++)
        box.places[at].count = (uint16_t)characters;
    return push(self, box);
}

int audit_boxes_next(struct audit_boxes *self, struct audit_box *box)
{
    if (!self->count)
        return 0;
    *box = pop(self);
    for (int at; (at = place_to_halve(self, box)) >= 0;) {
        struct audit_box rest = *box;
        uint16_t kept = box->places[at].count = better_half(box->places[at].count);
        rest.places[at].first += kept;
        rest.places[at].count -= kept;
        if (push(self, rest))
            return -ENOMEM;
    }
    self->given += size_of(box) * self->factor;
    return 1;
}

void audit_boxes_free(struct audit_boxes *self)
{
    free(self->heap);
}
