/* Finding the processes to show. It reads their boards and /proc, and neither stops nor traces
 * them.
 */
#include "cmd/top/view.h"

#include "base/clock.h"
#include "cmd/common/explain/boards.h"
#include "cmd/common/names.h"
#include "cmd/top/proc.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct gathering {
    struct top_view *view;
    const struct top_subject *subject;
    char host[sizeof(struct ll_actor){0}.host];
    json_t *pids, *jobs, *profiles, *folders; /* sets of those that have been seen */
};

static bool is_new(json_t *set, const char *key)
{
    return !json_object_get(set, key) && !json_object_set_new_nocheck(set, key, json_true());
}

/* A process that is younger than the board has only been given its id. */
static void look_at(struct top_process *process, const struct ll_board *board)
{
    struct top_proc proc = top_proc_read(process->actor.pid);
    bool is_other = board && proc.age + LL_S < ll_now() - ll_clamp(board->opened, 0, LL_FOREVER);
    process->actor.life = !proc.state || is_other                  ? LL_ENDED
                          : proc.state == 'T' || proc.state == 't' ? LL_STOPPED
                                                                   : LL_RUNS;
    if (process->actor.life == LL_ENDED)
        return;
    process->actor.end = ll_clock(CLOCK_REALTIME);
    memcpy(process->name, proc.name, sizeof process->name);
    process->cpu = proc.cpu;
    process->age = proc.age;
}

static void add_job(struct gathering *gathering, int fd, const struct ll_job *job)
{
    const struct top_subject *subject = gathering->subject;
    for (int i = 0; i < ll_job_process_count(job); i++) {
        const struct ll_process *entry = &job->process[i];
        char text[PATH_MAX];
        snprintf(text, sizeof text, "%d", entry->pid);
        is_new(gathering->pids, text);
        if (!entry->pid || !entry->runtimes ||
            (subject->ancestor && !top_proc_descends(entry->pid, subject->ancestor)))
            continue;
        struct top_process *process = LL_ADD(gathering->view->processes);
        struct ll_actor *actor = &process->actor;
        const struct ll_board_room *room = ll_board_in_job(fd, job, i);
        *actor = (struct ll_actor){
            .pid = entry->pid, .rank = entry->world ? entry->rank : -1, .world = entry->world};
        memcpy(actor->host, gathering->host, sizeof actor->host);
        look_at(process, room ? &room->board : NULL);
        process->is_shown = !subject->target.process || subject->target.process == entry;
        if (room)
            ll_actor_take_board(actor, &room->board);
        actor->waited = entry->tally.waited;
        actor->given_back = entry->tally.given_back;
        if (room && strchr(room->profile, '/') && is_new(gathering->profiles, room->profile)) {
            *strrchr(strcpy(text, room->profile), '/') = '\0'; // NOLINT: the sizes are equal
            is_new(gathering->folders, text);
        }
    }
}

static void add_own_jobs(struct gathering *gathering)
{
    DIR *list = opendir("/proc");
    for (struct dirent *entry; list && (entry = readdir(list));) {
        int pid = (int)strtol(entry->d_name, NULL, 10);
        struct stat folder;
        struct ll_job_handle handle;
        if (pid <= 0 || !is_new(gathering->pids, entry->d_name) ||
            fstatat(dirfd(list), entry->d_name, &folder, 0) || folder.st_uid != geteuid() ||
            ll_job_open_held_by(&handle, pid))
            continue;
        if (is_new(gathering->jobs, strrchr(handle.address, ':')))
            add_job(gathering, handle.fd, handle.job);
        munmap(handle.job, sizeof *handle.job);
        close(handle.fd);
    }
    if (list)
        closedir(list);
}

/* Of another host, nothing says whether it still runs but that its board keeps changing. */
static void add_profile(struct gathering *gathering, const char *path)
{
    struct top_process process = {.is_shown = !gathering->subject->target.process};
    struct profile_header header;
    const struct ll_board *board = ll_board_in_profile(path, &process.actor, &header);
    if (!board)
        return;
    process.cpu = header.user + header.system;
    process.age = header.wall;
    if (process.actor.life == LL_CUT_OFF && !strcmp(process.actor.host, gathering->host)) {
        look_at(&process, board);
    } else if (process.actor.life == LL_CUT_OFF) {
        process.actor.life = LL_RUNS;
        process.actor.end = ll_clock(CLOCK_REALTIME);
    }
    ll_actor_take_board(&process.actor, board);
    *LL_ADD(gathering->view->processes) = process;
}

static void add_folder(struct gathering *gathering, const char *folder)
{
    DIR *list = opendir(folder);
    for (struct dirent *entry; list && (entry = readdir(list));) {
        char path[PATH_MAX + sizeof entry->d_name];
        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (profile_is_entry(entry->d_name) && is_new(gathering->profiles, path))
            add_profile(gathering, path);
    }
    if (list)
        closedir(list);
}

void top_gather(struct top_view *view, const struct top_subject *subject)
{
    struct gathering gathering = {view,          subject,       "",           json_object(),
                                  json_object(), json_object(), json_object()};
    gethostname(gathering.host, sizeof gathering.host - 1);
    ll_make_printable(gathering.host);
    if (subject->folder)
        add_folder(&gathering, subject->folder);
    else if (subject->target.job)
        add_job(&gathering, subject->target.fd, subject->target.job);
    else
        add_own_jobs(&gathering);
    const char *folder;
    json_t *unused;
    json_object_foreach(gathering.folders, folder, unused) add_folder(&gathering, folder);
    json_decref(gathering.pids);
    json_decref(gathering.jobs);
    json_decref(gathering.profiles);
    json_decref(gathering.folders);
}
