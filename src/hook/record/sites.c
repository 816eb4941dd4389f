/* A thread's waits, added up for each call and place. */
#include "hook/record/parts.h"

#include "base/hash.h"

#include <errno.h>

static struct profile_site *new_site(struct recorder *recorder, const struct hook_call *call,
                                     const struct hook_place *place)
{
    static _Atomic uint32_t count;
    int saved = errno;
    const char *name = hook_first_name(call);
    size_t name_size = strlen(name) + 1, size = name_size + (place ? place->size : 0);
    struct profile_site *site = ll_profile_append(&recorder->site_array, profile_site_size(size));
    if (site) {
        memcpy(site->text, name, name_size);
        if (place)
            memcpy(site->text + name_size, place->text, place->size);
        site->number = ++count;
        __atomic_store_n(&site->text_size, (uint32_t)size, __ATOMIC_RELEASE);
    }
    errno = saved;
    return site;
}

/* NULL if the table or the file is full. */
static struct profile_site *site_of(struct recorder *recorder, const struct hook_call *call,
                                    const struct hook_place *place)
{
    enum { PROBES = 32 };
    word key = ll_hash((word)place, call->id);
    for (size_t i = 0; i < PROBES; i++) {
        struct recorder_site *slot = &recorder->sites[(key + i) % RECORD_SITES];
        if (slot->key == key)
            return slot->entry;
        if (!slot->entry) {
            *slot = (struct recorder_site){key, new_site(recorder, call, place)};
            return slot->entry;
        }
    }
    return NULL;
}

uint32_t sites_add(struct recorder *recorder, const struct record *record, int64_t length)
{
    const struct hook_place *place = hook_place_at(recorder->top + 1, record->on_device);
    struct profile_site *site = site_of(recorder, record->call, place);
    if (!site)
        return 0;
    site->count += 1 + record->stands_for;
    site->total += length * (1 + record->stands_for);
    return site->number;
}
