/* The CPU's Bloom filters. */
#include "formats/nt/filter.h"

#include "formats/nt/md4.h"

#include <pthread.h>
#include <stdlib.h>

/* A small filter stays in the first cache, so it can afford to be nearly empty. */
enum { SPARSE_WORDS = 4096, SPARSE_WORDS_PER_TARGET = 32, WORDS_PER_TARGET = 2, MIN_SHIFT = 6 };

struct nt_filter audit_nt_filter_shape(uint32_t targets)
{
    struct nt_filter filter = {.shift = 31, .size = 2};
    while (filter.shift > MIN_SHIFT &&
           filter.size / (filter.size < SPARSE_WORDS ? SPARSE_WORDS_PER_TARGET : WORDS_PER_TARGET) <
               targets) {
        filter.shift--;
        filter.size *= 2;
    }
    return filter;
}

static void keys_of(const struct audit_targets *targets, size_t target, int first_step,
                    uint32_t keys[NT_KEYS])
{
    uint32_t state[4];
    md4_final_state(targets->digests + target * targets->digest_size, state);
    for (int step = MD4_STEPS - 1; step >= first_step + NT_KEYS; step--)
        MD4_UNDO(step, state, 0);
    for (int key = 0, step = first_step; key < NT_KEYS; key++, step++)
        keys[key] = MD4_ROTATE(state[MD4_WRITTEN(step)], 32 - MD4_SHIFT(step));
}

static void fill(struct nt_filter *filter, const struct audit_targets *targets, int first_step)
{
    for (size_t target = 0; target < targets->count; target++) {
        uint32_t keys[NT_KEYS];
        keys_of(targets, target, first_step, keys);
        for (size_t i = 0; i < NT_KEYS; i++)
            nt_filter_of(filter, i)[keys[i] >> filter->shift] |=
                1u << (keys[i] & 31) | 1u << (keys[i] >> 5 & 31);
    }
}

struct shared_filter {
    struct nt_filter filter;
    struct shared_filter *next;
    uint64_t edition;
    int first_step, users;
    uint32_t words[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct shared_filter *shared_filters;

static struct shared_filter *add_shared(const struct audit_targets *targets, int first_step)
{
    struct nt_filter filter = audit_nt_filter_shape(targets->count);
    struct shared_filter *shared = calloc(1, sizeof *shared + nt_filter_bytes(&filter));
    if (!shared)
        return NULL;
    filter.words = shared->words;
    *shared = (struct shared_filter){filter, shared_filters, targets->edition, first_step, 0};
    fill(&filter, targets, first_step);
    shared_filters = shared;
    return shared;
}

int audit_nt_filter_acquire(const struct audit_targets *targets, int first_step,
                            const struct nt_filter **filter)
{
    pthread_mutex_lock(&lock);
    struct shared_filter *shared = shared_filters;
    while (shared && !(shared->edition == targets->edition && shared->first_step == first_step))
        shared = shared->next;
    if (!shared)
        shared = add_shared(targets, first_step);
    if (shared)
        shared->users++;
    pthread_mutex_unlock(&lock);
    if (!shared)
        return audit_fail(ENOMEM, "no memory to look up %u NT hashes", targets->count);
    *filter = &shared->filter;
    return 0;
}

void audit_nt_filter_release(const struct nt_filter *filter)
{
    pthread_mutex_lock(&lock);
    struct shared_filter **link = &shared_filters;
    while (*link && &(*link)->filter != filter)
        link = &(*link)->next;
    struct shared_filter *shared = *link;
    if (shared && !--shared->users) {
        *link = shared->next;
        free(shared);
    }
    pthread_mutex_unlock(&lock);
}
