/* Counting one thread's calls, kernels, regions and peers into the profile. */
#include "hook/record/parts.h"

#include "base/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) static struct profile_call *
new_entry(struct recorder *recorder, const char *name, unsigned id, enum profile_class class)
{
    int saved = errno;
    struct profile_call *entry = ll_profile_append(&recorder->call_array, sizeof *entry);
    entry = entry ? entry : &recorder->spare;
    if (!recorder->first_chunk)
        recorder->first_chunk = recorder->call_array.chunk;
    entry->id = id;
    entry->class = class;
    size_t length = strnlen(name, sizeof entry->name - 1);
    memcpy(entry->name, name, length);
    entry->name[length] = '\0';
    errno = saved;
    return entry;
}

/* The slot after the last is for all that find no room. */
static size_t find_slot(const struct recorder_slot *slots, size_t count, word handle)
{
    enum { PROBES = 32 };
    for (size_t i = 0, first = ll_hash(0, handle); i < PROBES; i++) {
        size_t slot = (first + i) % count;
        if (!slots[slot].entry || slots[slot].handle == handle)
            return slot;
    }
    return count;
}

struct profile_call *recorder_find_kernel(struct recorder *recorder, word handle)
{
    return recorder->kernels[find_slot(recorder->kernels, RECORD_KERNELS, handle)].entry;
}

struct profile_call *recorder_add_kernel(struct recorder *recorder, word handle, const char *name)
{
    size_t slot = find_slot(recorder->kernels, RECORD_KERNELS, handle);
    recorder->kernels[slot].handle = handle;
    name = slot == RECORD_KERNELS ? "(other kernels)" : name && *name ? name : "(unnamed kernel)";
    return recorder->kernels[slot].entry = new_entry(recorder, name, 0, PROFILE_KERNEL);
}

void recorder_add_time(struct profile_call *entry, int64_t length, int64_t calls)
{
    entry->timed += calls;
    entry->total += length * calls;
    entry->histogram[ll_min(63 - __builtin_clzll((uint64_t)length | 1), PROFILE_BUCKETS - 1)] +=
        calls;
}

__attribute__((noinline)) static struct profile_peer *new_peer(struct recorder *recorder, int rank)
{
    int saved = errno, world = recorder_header()->world;
    if (!recorder->peers && world > 0) {
        recorder->peers = calloc((size_t)world, sizeof(struct profile_peer *));
        recorder->peer_count = recorder->peers ? world : 0;
    }
    struct profile_peer *peer = NULL;
    if (rank < recorder->peer_count &&
        (peer = ll_profile_append(&recorder->peer_array, sizeof *peer))) {
        peer->rank = rank;
        recorder->peers[rank] = peer;
    }
    errno = saved;
    return peer;
}

static struct profile_peer *peer_of(struct recorder *recorder, int rank)
{
    if (rank < 0)
        return NULL;
    bool known = rank < recorder->peer_count && recorder->peers[rank];
    return known ? recorder->peers[rank] : new_peer(recorder, rank);
}

void recorder_add_region(struct recorder *recorder, const char *name, int64_t length)
{
    word handle = ll_hash_text(0, name);
    size_t index = find_slot(recorder->regions, RECORD_REGIONS, handle);
    struct recorder_slot *slot = &recorder->regions[index];
    if (!slot->entry) {
        name = index == RECORD_REGIONS ? "(other regions)" : *name ? name : "(unnamed region)";
        *slot = (struct recorder_slot){handle, new_entry(recorder, name, 0, PROFILE_REGION)};
    }
    slot->entry->count++;
    recorder_add_time(slot->entry, length, 1);
    if (recorder_now(recorder) >= recorder->next_update)
        recorder_update(recorder);
}

__attribute__((noinline)) static void do_rarer_things(struct recorder *recorder,
                                                      const struct record *record, int64_t length)
{
    int saved = errno;
    if (recorder->traces)
        timeline_add(recorder, record, length);
    if (recorder->logs)
        log_call(recorder, record);
    if (record->end >= recorder->next_update)
        recorder_update(recorder);
    errno = saved;
}

void recorder_leave(struct recorder *recorder, const struct record *record)
{
    struct profile_call *entry = recorder->calls[record->call->id];
    if (!entry)
        entry = recorder->calls[record->call->id] =
            new_entry(recorder, hook_first_name(record->call), record->call->id, record->class);
    int64_t length = ll_max(0, record->end - record->start);
    entry->count++;
    entry->bytes += record->bytes;
    entry->empty += record->empty;
    entry->turns += record->turns;
    recorder_add_time(entry, length, 1 + record->stands_for);

    struct profile_peer *dest = peer_of(recorder, record->dest);
    struct profile_peer *awaited = record->source >= 0 ? peer_of(recorder, record->source) : dest;
    if (dest) {
        dest->messages++;
        dest->bytes += record->bytes;
    }
    if (awaited && record->class == PROFILE_BLOCKING)
        awaited->waited += length;
    bool has_site = record->class != PROFILE_OTHER && entry != &recorder->spare;
    uint32_t site = has_site ? sites_add(recorder, record, length) : 0;
    if (record->communicates)
        moments_add(recorder, record, site);
    if (recorder_has_chores(recorder, record->end))
        do_rarer_things(recorder, record, length);
    recorder->top = NULL;
}
