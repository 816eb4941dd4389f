/* How ranks find each other before any transport is up. */
#include "lib/remote/launch/meeting.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Raised when ranks of two releases could no longer work together. */
enum { PROTOCOL = 1 };

enum ll_launcher ll_launcher_kind(void)
{
    if (getenv("PMI_FD") || getenv("PMI_PORT"))
        return LL_LAUNCHER_PMI;
    return getenv("PMIX_RANK") ? LL_LAUNCHER_PMIX : LL_NO_LAUNCHER;
}

static int gather_alone(void *context, const void *mine, void *all, size_t bytes)
{
    (void)context;
    memcpy(all, mine, bytes);
    return 0;
}

static int join(struct ll_meeting *meeting, const struct lull_remote_options *options)
{
    if (options->gather) {
        *meeting = (struct ll_meeting){.rank = options->rank,
                                       .ranks = options->ranks,
                                       .gather = options->gather,
                                       .context = options->gather_context};
        return 0;
    }
    *meeting = (struct ll_meeting){.ranks = 1, .gather = gather_alone};
    switch (ll_launcher_kind()) {
    case LL_LAUNCHER_PMI:
        return ll_pmi_join(meeting);
    case LL_LAUNCHER_PMIX:
#ifdef LL_HAVE_PMIX
        return ll_pmix_join(meeting);
#else
        return ll_fail(ENOTSUP, "this launcher speaks PMIx, and Lull was built without pmix.h");
#endif
    default:
        return 0;
    }
}

static uint64_t host_key(void)
{
    static const char *const views[] = {"/proc/self/ns/net", "/proc/self/ns/pid"};
    char boot[64] = "";
    ll_read_text("/proc/sys/kernel/random/boot_id", boot, sizeof boot);
    uint64_t key = ll_hash_text(0, boot);
    for (size_t i = 0; i < LL_COUNT(views); i++) {
        struct stat view;
        key = ll_hash(key, stat(views[i], &view) ? 0 : view.st_ino);
    }
    return key;
}

static uint64_t options_key(const struct lull_remote_options *options)
{
    const struct lull_fabric_choices *fabric = &options->fabric;
    const uint64_t fields[] = {PROTOCOL,        options->region_bytes, options->api,
                               options->flags,  options->window,       fabric->inject,
                               fabric->counter, fabric->selective,     fabric->block};
    uint64_t key = ll_hash_text(0, options->provider ? options->provider : "");
    for (size_t i = 0; i < LL_COUNT(fields); i++)
        key = ll_hash(key, fields[i]);
    return key;
}

int ll_meeting_open(struct ll_meeting *meeting, const struct lull_remote_options *options)
{
    int status = join(meeting, options);
    if (status)
        return status;
    if (meeting->ranks < 1 || meeting->ranks > LL_MOST_RANKS || meeting->rank < 0 ||
        meeting->rank >= meeting->ranks)
        return ll_fail(EINVAL, "cannot be rank %d of %d: there may be from 1 to %d ranks",
                       meeting->rank, meeting->ranks, LL_MOST_RANKS);
    struct {
        uint64_t host, options;
    } mine = {host_key(), options_key(options)}, *all;
    if ((status = ll_meeting_gather(meeting, &mine, sizeof mine, &all)))
        return status;
    meeting->one_host = true;
    for (int rank = 1; !status && rank < meeting->ranks; rank++) {
        meeting->one_host &= all[rank].host == all[0].host;
        if (all[rank].options != all[0].options)
            status = ll_fail(EINVAL, "ranks 0 and %d differ in their options or in Lull's release",
                             rank);
    }
    free(all);
    return status;
}

int ll_meeting_gather(const struct ll_meeting *meeting, const void *mine, size_t bytes, void *all)
{
    void *gathered = calloc(meeting->ranks, bytes);
    if (!gathered)
        return ll_fail(ENOMEM, "no memory to meet %d ranks", meeting->ranks);
    int status = meeting->gather(meeting->context, mine, gathered, bytes);
    if (status) {
        free(gathered);
        return ll_fail(-status, "cannot reach the other ranks: %s", strerror(-status));
    }
    memcpy(all, &gathered, sizeof gathered);
    return 0;
}

int ll_meeting_agree(const struct ll_meeting *meeting, int status)
{
    struct {
        int32_t status;
        char message[LL_MOST_GATHERED - sizeof(int32_t)];
    } mine = {.status = status}, *all;
    if (status)
        snprintf(mine.message, sizeof mine.message, "%s", lull_error());
    int unmet = ll_meeting_gather(meeting, &mine, sizeof mine, &all);
    if (unmet)
        return unmet;
    for (int rank = 0; !status && rank < meeting->ranks; rank++)
        if (all[rank].status)
            status = ll_fail(-all[rank].status, "rank %d: %.*s", rank, (int)sizeof mine.message,
                             all[rank].message);
    free(all);
    return status;
}
