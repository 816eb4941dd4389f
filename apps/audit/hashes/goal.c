/* The hashes that are still sought. */
#include "hashes/goal.h"

#include "candidates/pattern.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct edition {
    struct edition *older;
    struct audit_targets targets;
    uint8_t digests[];
};

struct salt {
    uint32_t left;
    const struct audit_targets *targets;
};

struct audit_goal {
    const struct audit_table *table;
    pthread_mutex_t lock;
    atomic_uint hashes_left, salts_left;
    bool *dropped;
    struct salt *salts;
    struct edition *editions;
};

int audit_goal_create(const struct audit_table *table, struct audit_goal **goal)
{
    struct audit_goal *self = *goal = calloc(1, sizeof *self);
    if (!self)
        return audit_no_memory();
    pthread_mutex_init(&self->lock, NULL);
    self->table = table;
    self->hashes_left = table->hash_count;
    self->salts_left = table->salt_count;
    self->dropped = calloc(table->hash_count, sizeof *self->dropped);
    self->salts = calloc(table->salt_count, sizeof *self->salts);
    if (!self->dropped || !self->salts)
        return audit_no_memory();
    for (uint32_t i = 0; i < table->salt_count; i++)
        self->salts[i] = (struct salt){table->salts[i].targets.count, &table->salts[i].targets};
    return 0;
}

void audit_goal_destroy(struct audit_goal *self)
{
    if (!self)
        return;
    for (struct edition *edition; (edition = self->editions); free(edition))
        self->editions = edition->older;
    pthread_mutex_destroy(&self->lock);
    free(self->dropped);
    free(self->salts);
    free(self);
}

bool audit_goal_drop(struct audit_goal *self, uint32_t hash)
{
    pthread_mutex_lock(&self->lock);
    bool is_new = hash < self->table->hash_count && !self->dropped[hash];
    if (is_new) {
        self->dropped[hash] = true;
        self->salts_left -= !--self->salts[audit_table_salt_of(self->table, hash)].left;
        self->hashes_left--;
    }
    pthread_mutex_unlock(&self->lock);
    return is_new;
}

uint32_t audit_goal_hashes(const struct audit_goal *self)
{
    return self->hashes_left;
}

uint32_t audit_goal_salts(const struct audit_goal *self)
{
    return self->salts_left;
}

/* Without memory, the older edition serves on. */
static void renew(struct audit_goal *self, uint32_t index)
{
    const struct audit_salt *whole = &self->table->salts[index];
    struct salt *salt = &self->salts[index];
    size_t size = whole->targets.digest_size;
    struct edition *edition = malloc(sizeof *edition + salt->left * size);
    if (!edition)
        return;
    *edition = (struct edition){self->editions, whole->targets};
    edition->targets.digests = edition->digests;
    edition->targets.count = salt->left;
    edition->targets.edition = audit_new_edition();
    uint8_t *end = edition->digests;
    for (uint32_t i = 0; i < whole->targets.count; i++)
        if (!self->dropped[whole->first + i])
            end = mempcpy(end, whole->targets.digests + i * size, size);
    self->editions = edition;
    salt->targets = &edition->targets;
}

const struct audit_targets *audit_goal_targets(struct audit_goal *self, uint32_t index)
{
    struct salt *salt = &self->salts[index];
    pthread_mutex_lock(&self->lock);
    /* Searchers build tables for each edition, so there is a new one only when half are gone. */
    if (salt->left && salt->left <= salt->targets->count / 2)
        renew(self, index);
    const struct audit_targets *targets = salt->left ? salt->targets : NULL;
    pthread_mutex_unlock(&self->lock);
    return targets;
}
