/* The counters of a job's hosts, put side by side. */
#include "cmd/run/whole.h"

#include "cmd/common/list.h"

#include <string.h>

/* Hosts number their labels in the order in which they met them. */
static void renumber(struct ll_labels *to, const struct ll_labels *from, int numbers[])
{
    for (int i = 0; i < LL_MOST_LABELS; i++) {
        char text[LL_LABEL_SIZE] = "";
        memcpy(text, from->text[i], sizeof text - 1);
        numbers[i] = *text ? ll_labels_number(to, text) : -1;
    }
}

/* realloc would not keep their alignment. */
static void make_room(struct ll_whole_job *whole, int more)
{
    if (whole->count + more <= whole->room)
        return;
    whole->room = 2 * (whole->count + more);
    struct ll_process *grown =
        ll_or_die(aligned_alloc(_Alignof(struct ll_process), (size_t)whole->room * sizeof *grown));
    if (whole->count)
        memcpy(grown, whole->processes, (size_t)whole->count * sizeof *grown);
    free(whole->processes);
    whole->processes = grown;
}

static void count_host(struct ll_whole_job *whole, const char *name)
{
    if (!whole->host_names)
        whole->host_names = ll_or_die(json_object());
    char key[LL_RECORD_TEXT] = "";
    memcpy(key, name, sizeof key - 1);
    json_object_set_nocheck(whole->host_names, key, json_true());
}

void ll_whole_job_add(struct ll_whole_job *whole, const struct ll_job *job, int count)
{
    int runtimes[LL_MOST_LABELS], reasons[LL_MOST_LABELS];
    renumber(&whole->job.runtimes, &job->runtimes, runtimes);
    renumber(&whole->job.reasons, &job->reasons, reasons);
    whole->job.moves += job->moves;
    if (count)
        count_host(whole, job->account.host);
    make_room(whole, count);
    for (const struct ll_process *from = job->process; from < job->process + count; from++) {
        struct ll_process *to = &whole->processes[whole->count++];
        memcpy(to, from, sizeof *to);
        to->runtimes = 0;
        memset(to->passed, 0, sizeof to->passed);
        for (int i = 0; i < LL_MOST_LABELS; i++) {
            if (runtimes[i] >= 0 && from->runtimes >> i & 1)
                to->runtimes |= 1U << runtimes[i];
            if (reasons[i] >= 0)
                to->passed[reasons[i]] = from->passed[i];
        }
    }
}
