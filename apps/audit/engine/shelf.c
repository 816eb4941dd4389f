/* Shares one stream of pieces among the workers of a process. */
#include "engine/shelf.h"

#include "support/array.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct audit_shelf {
    pthread_mutex_t lock;
    struct audit_space *space;
    struct audit_team *team;
    uint32_t job;
    _Atomic double size;
    uint64_t start;
    uint64_t claimed, read; /* where the last claim here, and the last piece read, end */
    int failure;
    char message[256];
    struct audit_piece **pieces;
    size_t piece_count, piece_capacity, workers;
    struct audit_lease leases[];
};

struct audit_piece *audit_piece_copy(const struct audit_piece *piece)
{
    const struct audit_block *block = &piece->block;
    size_t word_units = block->word_count * block->word_length, count = word_units;
    for (uint32_t at = 0; at < block->length; at++)
        count += block->places[at].count;
    struct audit_piece *copy = malloc(sizeof *copy + count * sizeof(uint16_t));
    if (!copy)
        return NULL;
    *copy = *piece;
    uint16_t *units = (uint16_t *)(copy + 1);
    if (word_units)
        copy->block.words = memcpy(units, block->words, word_units * sizeof *units);
    units += word_units;
    for (uint32_t at = 0; at < block->length; at++) {
        struct audit_place *place = &copy->block.places[at];
        if (place->units)
            place->units = memcpy(units, place->units, place->count * sizeof *units);
        units += place->count;
    }
    return copy;
}

int audit_shelf_create(struct audit_space *space, struct audit_team *team, uint32_t job,
                       uint64_t start, size_t workers, struct audit_shelf **shelf)
{
    struct audit_shelf *self = *shelf = calloc(1, sizeof *self + workers * sizeof *self->leases);
    if (!self)
        return audit_no_memory();
    pthread_mutex_init(&self->lock, NULL);
    self->space = space;
    self->team = team;
    self->job = job;
    self->size = audit_space_size(space);
    self->start = self->claimed = start;
    self->workers = workers;
    return 0;
}

void audit_shelf_destroy(struct audit_shelf *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->piece_count; i++)
        free(self->pieces[i]);
    free(self->pieces);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

double audit_shelf_size(const struct audit_shelf *self)
{
    return self->size;
}

static uint64_t end_of(const struct audit_piece *piece)
{
    return piece->position + piece->count;
}

static bool is_needed(const struct audit_shelf *self, const struct audit_piece *piece)
{
    for (size_t i = 0; i < self->workers; i++)
        if (self->leases[i].first < end_of(piece) && piece->position < self->leases[i].end)
            return true;
    return end_of(piece) > self->claimed;
}

static int keep(struct audit_shelf *self, const struct audit_piece *piece)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->piece_count; i++)
        if (is_needed(self, self->pieces[i]))
            self->pieces[kept++] = self->pieces[i];
        else
            free(self->pieces[i]);
    self->piece_count = kept;
    if (audit_reserve(&self->pieces, &self->piece_capacity, kept + 1, sizeof(void *)) ||
        !(self->pieces[kept] = audit_piece_copy(piece)))
        return audit_no_memory();
    self->piece_count++;
    return 1;
}

/* After a failure the stream has a gap, so nobody may read on. */
static int read_piece(struct audit_shelf *self)
{
    if (self->failure)
        return audit_fail(-self->failure, "%s", self->message);
    struct audit_piece piece;
    int status = audit_space_next(self->space, &piece);
    self->size = audit_space_size(self->space);
    if (status > 0 && is_needed(self, &piece))
        status = keep(self, &piece);
    if (status > 0)
        self->read = end_of(&piece);
    if (!status && self->read < self->start)
        status = audit_fail(ESTALE, "the words ended before the place where the session stopped; "
                                    "give them again from their start");
    if (status < 0) {
        self->failure = status;
        snprintf(self->message, sizeof self->message, "%s", audit_error());
    }
    return status;
}

static int find(struct audit_shelf *self, uint64_t position, const struct audit_piece **piece)
{
    while (self->read <= position) {
        int status = read_piece(self);
        if (status <= 0)
            return status;
    }
    size_t i = 0;
    while (end_of(self->pieces[i]) <= position)
        i++;
    *piece = self->pieces[i];
    return 1;
}

int audit_shelf_peek(struct audit_shelf *self, size_t worker, const struct audit_piece **piece)
{
    pthread_mutex_lock(&self->lock);
    self->leases[worker] = (struct audit_lease){self->claimed, self->claimed + 1};
    int status = find(self, self->claimed, piece);
    pthread_mutex_unlock(&self->lock);
    return status;
}

/* Exact in a lone process. In a team, others may have claimed since, which costs only speed. */
static uint64_t fit(const struct audit_piece *piece, uint64_t first, uint64_t count, uint64_t grain)
{
    uint64_t past_grain = (piece->first + first - piece->position + count) % grain;
    return MIN(count > past_grain ? count - past_grain : count, end_of(piece) - first);
}

int audit_shelf_claim(struct audit_shelf *self, size_t worker, uint64_t count, uint64_t grain,
                      struct audit_lease *lease)
{
    pthread_mutex_lock(&self->lock);
    self->leases[worker] = (struct audit_lease){0};
    const struct audit_piece *piece;
    int status = find(self, self->claimed, &piece);
    if (status > 0) {
        count = grain ? fit(piece, self->claimed, count, grain) : count;
        status = audit_team_claim(self->team, self->job, &lease->first, &count);
    }
    if (status > 0) {
        self->claimed = lease->end = lease->first + count;
        self->leases[worker] = *lease;
    }
    pthread_mutex_unlock(&self->lock);
    return status;
}

int audit_shelf_get(struct audit_shelf *self, size_t worker, uint64_t position,
                    const struct audit_piece **piece)
{
    pthread_mutex_lock(&self->lock);
    self->leases[worker].first = position;
    int status = find(self, position, piece);
    pthread_mutex_unlock(&self->lock);
    return status;
}

int audit_shelf_get_also(struct audit_shelf *self, uint64_t position,
                         const struct audit_piece **piece)
{
    pthread_mutex_lock(&self->lock);
    int status = find(self, position, piece);
    pthread_mutex_unlock(&self->lock);
    return status;
}
