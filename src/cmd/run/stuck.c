/* The summary's lines on where a job was stuck when it was killed. */
#include "cmd/run/stuck.h"

#include "base/clock.h"
#include "base/text.h"
#include "cmd/common/explain/boards.h"
#include "cmd/common/explain/hangs.h"

#include <dirent.h>
#include <unistd.h>

#define NOTABLE_DEVICE_WAIT LL_S

struct cast {
    LL_LIST(struct ll_actor) all;
    char host[sizeof(struct ll_actor){0}.host];
    char folder[PATH_MAX]; /* of its profiles, or "" */
};

/* A board does not say when its process died. For the last launch, that is about now. */
static void add_local(struct cast *cast, const struct ll_job_handle *handle)
{
    const struct ll_job *job = handle->job;
    uint64_t last_launch = 0;
    for (int i = ll_job_process_count(job) - 1; i >= 0; i--) {
        const struct ll_board_room *room = ll_board_in_job(handle->fd, job, i);
        if (!room)
            continue;
        const struct ll_board *board = &room->board;
        last_launch = last_launch ? last_launch : board->launch;
        struct ll_actor *actor = LL_ADD(cast->all);
        *actor =
            (struct ll_actor){.pid = board->pid,
                              .rank = board->world ? board->rank : -1,
                              .world = board->world,
                              .end = board->launch == last_launch ? ll_clock(CLOCK_REALTIME) : 0,
                              .life = board->left ? LL_ENDED : LL_CUT_OFF};
        memcpy(actor->host, cast->host, sizeof actor->host);
        ll_actor_take_board(actor, board);
        const char *slash = strrchr(room->profile, '/');
        if (slash)
            snprintf(cast->folder, sizeof cast->folder, "%.*s", (int)(slash - room->profile),
                     room->profile);
    }
}

static void add_other_hosts(struct cast *cast)
{
    DIR *list = opendir(cast->folder);
    for (struct dirent *entry; list && (entry = readdir(list));) {
        char path[sizeof cast->folder + sizeof entry->d_name];
        snprintf(path, sizeof path, "%s/%s", cast->folder, entry->d_name);
        struct ll_actor actor;
        const struct ll_board *board =
            profile_is_entry(entry->d_name)
                ? ll_board_in_profile(path, &actor, &(struct profile_header){0})
                : NULL;
        if (board && strcmp(actor.host, cast->host) != 0)
            ll_actor_take_board(memcpy(LL_ADD(cast->all), &actor, sizeof actor), board);
    }
    if (list)
        closedir(list);
}

static void print_device_wait(FILE *out, const ll_actors *actors, int launches)
{
    LL_EACH (actor, *actors) {
        const struct ll_pending *wait = ll_actor_wait(*actor);
        if (!wait || wait->needs.count || wait->length < NOTABLE_DEVICE_WAIT)
            continue;
        fprintf(out, "lull: %s had waited %s in %s%s%s when it ended\n",
                ll_actor_label(*actor, launches).text, ll_time_label(wait->length).text,
                wait->source->call, *wait->source->label ? " at " : "", wait->source->label);
        return;
    }
}

void ll_stuck_print(FILE *out, const struct ll_job_handle *handle)
{
    const struct ll_job *job = handle->job;
    bool in_order = true;
    for (int i = 0; i < ll_job_process_count(job); i++)
        in_order &= job->process[i].finished || !job->process[i].runtimes;
    if (in_order)
        return;
    struct cast cast = {0};
    gethostname(cast.host, sizeof cast.host - 1);
    add_local(&cast, handle);
    add_other_hosts(&cast);
    ll_actors actors = {0};
    ll_run_findings findings = {0};
    LL_EACH (actor, cast.all)
        *LL_ADD(actors) = actor;
    int launches = ll_number_launches(&actors);
    ll_find_hangs(&actors, launches, &findings);
    LL_EACH (finding, findings)
        fprintf(out, "lull: %s\n", finding->message);
    if (!findings.count)
        print_device_wait(out, &actors, launches);
    ll_findings_free(&findings);
    LL_EACH (actor, cast.all)
        ll_actor_free(actor);
    free(cast.all.items);
    free(actors.items);
}
