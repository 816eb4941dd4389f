/* The table of places, which threads read without a lock. */
#include "hook/record/place.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 4096, MOST_PLACES = 1 << 15 };

static const struct hook_place *_Atomic bucket[BUCKETS];
static _Atomic unsigned count;

__attribute__((no_sanitize("address"))) const struct hook_place *hook_place_find(word key)
{
    const struct hook_place *place =
        atomic_load_explicit(&bucket[key % BUCKETS], memory_order_acquire);
    for (; place; place = place->next) {
        int i = 0;
        while (place->key == key && i < place->proofs &&
               *place->proof[i].at == place->proof[i].value)
            i++;
        if (place->key == key && i == place->proofs)
            break;
    }
    return place;
}

bool hook_place_has_room(void)
{
    return count < MOST_PLACES;
}

const struct hook_place *hook_place_add(const struct hook_place *model)
{
    count++;
    struct hook_place *place =
        malloc(sizeof *place + model->proofs * sizeof *model->proof + model->size);
    if (!place)
        return NULL;
    *place = *model;
    struct hook_proof *proof = (struct hook_proof *)(place + 1);
    for (int i = 0; i < model->proofs; i++)
        proof[i] = model->proof[i];
    place->proof = proof;
    place->text = memcpy(proof + model->proofs, model->text, model->size);
    place->next = bucket[place->key % BUCKETS];
    while (!atomic_compare_exchange_weak(&bucket[place->key % BUCKETS], &place->next, place))
        continue;
    return place;
}

const struct hook_place *hook_place_at(const word *stack, bool several)
{
    const struct hook_place *place = hook_python_place();
    return place || !stack ? place : hook_native_place(stack, several);
}
