/* From the processes that were found to those that are worth showing, and what they mean. */
#include "cmd/top/view.h"

#include "base/clock.h"

#include <stdio.h>

/* An ended rank matters while others of its launch may be waiting for it. */
static void drop_the_ended(struct top_view *view)
{
    bool *runs = ll_or_die(calloc((size_t)view->launches + 1, sizeof *runs));
    LL_EACH (actor, view->actors)
        runs[(*actor)->launch] |= (*actor)->life != LL_ENDED;
    size_t kept = 0;
    LL_EACH (actor, view->actors)
        if ((*actor)->life != LL_ENDED || ((*actor)->launch && runs[(*actor)->launch]))
            view->actors.items[kept++] = *actor;
    view->actors.count = kept;
    free(runs);
}

struct key {
    char text[sizeof(struct ll_actor){0}.host + 16];
};

static struct key key_of(const struct ll_actor *actor)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "%d %s", actor->pid, actor->host);
    return key;
}

static void measure_cpu(struct top_view *view, const struct top_view *before)
{
    json_t *index = json_object(), *hosts = json_object();
    for (size_t i = 0; before && i < before->processes.count; i++)
        json_object_set_new(index, key_of(&before->processes.items[i].actor).text,
                            json_integer((json_int_t)i));
    LL_EACH (process, view->processes) {
        const json_t *at = json_object_get(index, key_of(&process->actor).text);
        const struct top_process *old =
            before && at ? &before->processes.items[json_integer_value(at)] : NULL;
        int64_t span = process->age - (old ? old->age : 0),
                cpu = process->cpu - (old ? old->cpu : 0);
        process->cpu_share = span > 0 && cpu >= 0 && process->actor.life != LL_ENDED
                                 ? (double)cpu / (double)span
                                 : -1;
        json_object_set_new(hosts, process->actor.host, json_true());
    }
    view->hosts = (int)json_object_size(hosts);
    json_decref(index);
    json_decref(hosts);
}

struct top_view top_look(const struct top_subject *subject, const struct top_view *before)
{
    struct top_view view = {.is_of_folder = subject->folder != NULL};
    top_gather(&view, subject);
    LL_EACH (process, view.processes)
        *LL_ADD(view.actors) = &process->actor;
    view.launches = ll_number_launches(&view.actors);
    drop_the_ended(&view);
    measure_cpu(&view, before);
    ll_find_hangs(&view.actors, view.launches, &view.findings);
    return view;
}

void top_view_free(struct top_view *view)
{
    LL_EACH (process, view->processes)
        ll_actor_free(&process->actor);
    free(view->processes.items);
    free(view->actors.items);
    ll_findings_free(&view->findings);
}

const char *top_state(const struct ll_actor *actor)
{
    if (actor->life == LL_ENDED)
        return actor->left ? "finished" : "ended";
    return actor->life == LL_STOPPED ? "stopped"
           : ll_actor_wait(actor)    ? "waiting"
           : actor->waits.count      ? "polling"
                                     : "working";
}
