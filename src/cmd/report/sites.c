/* A run's waits, added up for each launch, call and line. */
#include "cmd/report/sites.h"

#include "cmd/common/explain/chunks.h"
#include "cmd/report/balance.h"
#include "cmd/report/causes.h"
#include "cmd/report/totals.h"

bool ll_sites_read(struct ll_process_data *process, const char *data, size_t size)
{
    for (size_t at = 0; at + sizeof(struct profile_site) <= size;) {
        const struct profile_site *site = (const struct profile_site *)(data + at);
        if (!site->text_size) /* Its process was killed while it wrote it. */
            break;
        at += profile_site_size(site->text_size);
        const char *name_end = at <= size ? memchr(site->text, '\0', site->text_size) : NULL;
        if (!name_end || !ll_profile_plausible((int64_t[]){site->count, site->total}, 2))
            return false;
        size_t place_size = (size_t)(site->text + site->text_size - name_end - 1);
        *LL_ADD(process->sites) = (struct ll_site_time){
            ll_source_of(site->text, name_end + 1, ll_fewer(place_size, PLACE_BYTES)), site->number,
            site->count, site->total};
    }
    return true;
}

bool ll_moments_read(struct ll_process_data *process, const void *data, size_t size)
{
    const struct profile_moments *all = data;
    if (size != sizeof *all || all->count > PROFILE_MOMENT_COUNT || all->shift > 54)
        return !size;
    struct ll_track *track = LL_ADD(process->tracks);
    track->shift = (int)all->shift;
    track->moments = ll_or_die(malloc(all->count * sizeof *all->moment + 1));
    for (const struct profile_moment *moment = all->moment; moment < all->moment + all->count;
         moment++) {
        if (!ll_profile_plausible((int64_t[]){moment->start, moment->end}, 2))
            return false;
        /* One that was killed while it made room has some of them twice. */
        if (track->count && moment->end <= track->moments[track->count - 1].end)
            continue;
        track->moments[track->count++] = *moment;
    }
    return true;
}

static int by_number(const void *a, const void *b)
{
    uint32_t x = ((const struct ll_site_time *)a)->number,
             y = ((const struct ll_site_time *)b)->number;
    return (x > y) - (x < y);
}

void ll_sites_finish(struct ll_process_data *process)
{
    if (process->threads.count > 1)
        LL_SORT(process->sites, by_number);
    LL_EACH (track, process->tracks) {
        for (struct profile_moment *moment = track->moments; moment < track->moments + track->count;
             moment++) {
            const struct ll_site_time key = {.number = moment->site}, *site = NULL;
            if (process->sites.count)
                site = bsearch(&key, process->sites.items, process->sites.count, sizeof key,
                               by_number);
            moment->site = site ? site->source->index + 1 : 0;
            moment->start += process->header.start_realtime;
            moment->end += process->header.start_realtime;
        }
    }
}

static void add_sites(struct ll_run_data *run, struct ll_launch_sites *places,
                      const struct ll_process_data *process)
{
    LL_EACH (own, process->sites) {
        while (places->count <= own->source->index + 1)
            LL_ADD(*places);
        size_t *place = &places->items[own->source->index + 1];
        if (!*place) {
            *LL_ADD(run->sites) = (struct ll_site){
                .source = own->source, .launch = process->actor.launch, .late_rank = -1};
            *place = run->sites.count;
        }
        struct ll_site *site = &run->sites.items[*place - 1];
        ll_add_up(&site->count, own->count);
        ll_add_up(&site->total, own->total);
    }
}

static int by_total(const void *a, const void *b)
{
    const struct ll_site *x = a, *y = b;
    return x->total != y->total     ? (x->total < y->total) - (x->total > y->total)
           : x->launch != y->launch ? x->launch - y->launch
                                    : (int)x->source->index - (int)y->source->index;
}

void ll_sites_total(struct ll_run_data *run)
{
    struct ll_process_data *all_end = run->processes.items + run->processes.count;
    for (struct ll_process_data *first = run->processes.items, *end; first < all_end; first = end) {
        struct ll_launch_sites places = {0};
        for (end = first; end < all_end && end->actor.launch == first->actor.launch; end++)
            add_sites(run, &places, end);
        if (first->actor.launch) {
            struct ll_launch *launch = LL_ADD(run->launches);
            *launch = (struct ll_launch){
                .number = first->actor.launch, .processes = first, .count = (int)(end - first)};
            ll_balance_measure(launch);
            ll_causes_find(run, launch, &places);
        }
        free(places.items);
    }
    LL_SORT(run->sites, by_total);
}
