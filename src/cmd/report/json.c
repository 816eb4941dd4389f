/* The report as JSON. It is written a process at a time, so that memory stays small. */
#include "cmd/report/render.h"

#include "base/clock.h"
#include "cmd/common/json_text.h"
#include "cmd/report/secrets.h"

#include <stdlib.h>
#include <string.h>

#define FLAGS (JSON_COMPACT | JSON_REAL_PRECISION(10) | JSON_ENCODE_ANY)
#define WHOLE(value) ((json_int_t)(value))

static void put(FILE *out, const char *before, json_t *value)
{
    char *text = json_dumps(value, FLAGS);
    fprintf(out, "%s%s", before, text ? text : "null");
    free(text);
    json_decref(value);
}

static json_t *histogram_of(const struct profile_call *call)
{
    json_t *buckets = json_array();
    for (int i = 0; i < PROFILE_BUCKETS; i++)
        if (call->histogram[i])
            json_array_append_new(buckets, json_pack("{sI sI}", "below_ns", WHOLE(2) << i, "count",
                                                     WHOLE(call->histogram[i])));
    return buckets;
}

static json_t *call_of(const struct profile_call *call)
{
    json_t *object = json_pack("{ss sI sf sI}", "name", call->name, "count", WHOLE(call->count),
                               "total_s", ll_seconds(call->total), "bytes", WHOLE(call->bytes));
    if (call->class == PROFILE_POLL) {
        json_object_set_new(object, "empty_polls", json_integer(call->empty));
        json_object_set_new(
            object, "polls_per_completion",
            call->count > call->empty
                ? json_real((double)call->count / (double)(call->count - call->empty))
                : json_null());
    } else if (call->turns) {
        json_object_set_new(object, "polls_per_completion",
                            json_real((double)call->turns / (double)call->count));
    }
    if (call->class == PROFILE_KERNEL)
        json_object_set_new(object, "samples", json_integer(call->timed));
    json_object_set_new(object, "histogram", histogram_of(call));
    return object;
}

json_t *ll_json_calls(const ll_calls *calls)
{
    json_t *array = json_array();
    LL_EACH (call, *calls)
        json_array_append_new(array, call_of(call));
    return array;
}

json_t *ll_json_findings(const struct ll_run_data *run)
{
    json_t *array = json_array();
    ll_run_findings findings = ll_run_find(run);
    LL_EACH (finding, findings)
        json_array_append_new(array, json_pack("{ss ss ss}", "id", finding->id, "message",
                                               finding->message, "advice", finding->advice));
    free(findings.items);
    return array;
}

static json_t *threads_of(const struct ll_process_data *process)
{
    json_t *threads = json_array();
    LL_EACH (thread, process->threads) {
        json_t *calls = json_array();
        LL_EACH (call, thread->calls)
            if (ll_is_call(call))
                json_array_append_new(calls, json_pack("{ss sI sf sI}", "name", call->name, "count",
                                                       WHOLE(call->count), "total_s",
                                                       ll_seconds(call->total), "bytes",
                                                       WHOLE(call->bytes)));
        json_array_append_new(threads, json_pack("{si sI sf so}", "tid", thread->id, "migrations",
                                                 WHOLE(thread->migrations), "runnable_s",
                                                 ll_seconds(thread->runnable), "calls", calls));
    }
    return threads;
}

static void add_facts(json_t *object, const struct ll_run_data *run,
                      const struct ll_process_data *process)
{
    json_t *variables = json_object(), *libraries = json_array();
    LL_EACH (fact, process->facts) {
        if (fact->name[0] == '$')
            json_object_set_new(variables, fact->name + 1,
                                ll_json_text(ll_fact_shown(run, process, fact->name, fact->value)));
        else if (!strcmp(fact->name, "library"))
            json_array_append_new(libraries, ll_json_text(fact->value));
    }
    json_object_set_new(object, "host", ll_json_text(ll_fact(process, "host")));
    json_object_set_new(object, "command", ll_json_text(ll_command_shown(run, process)));
    json_object_set_new(object, "mpi_version", ll_json_text(ll_fact(process, "mpi")));
    json_object_set_new(object, "libraries", libraries);
    json_object_set_new(object, "variables", variables);
}

static json_t *process_of(const struct ll_run_data *run, const struct ll_process_data *process)
{
    const struct profile_header *header = &process->header;
    json_t *peers = json_array();
    LL_EACH (peer, process->peers)
        json_array_append_new(peers,
                              json_pack("{sI sI sI sf}", "rank", WHOLE(peer->rank), "sent_messages",
                                        WHOLE(peer->messages), "sent_bytes", WHOLE(peer->bytes),
                                        "waited_s", ll_seconds(peer->waited)));
    json_t *object = json_pack(
        "{si so sb sf sf sf sf sf sf sI sI sI si sf sf so so so so}", "pid", header->pid, "rank",
        header->rank < 0 ? json_null() : json_integer(header->rank), "partial",
        (header->flags & (PROFILE_COMPLETE | PROFILE_DISK_FULL)) != PROFILE_COMPLETE, "wall_s",
        ll_seconds(header->wall), "cpu_s", ll_seconds(header->user + header->system), "user_s",
        ll_seconds(header->user), "system_s", ll_seconds(header->system), "waiting_s",
        ll_seconds(process->waiting), "runnable_s", ll_seconds(process->runnable),
        "voluntary_switches", WHOLE(header->voluntary_switches), "involuntary_switches",
        WHOLE(header->involuntary_switches), "migrations", WHOLE(process->migrations), "cores",
        header->cores, "quota_cores", (double)header->quota_ppm / 1e6, "throttled_s",
        ll_seconds(header->throttled), "calls", ll_json_calls(&process->calls), "kernels",
        ll_json_calls(&process->kernels), "peers", peers, "threads", threads_of(process));
    json_object_set_new(object, "regions", ll_json_calls(&process->regions));
    add_facts(object, run, process);
    return object;
}

void ll_render_json(FILE *out, const struct ll_run_data *run)
{
    put(out, "{\"format\":1,\"wall_s\":", json_real(ll_seconds(run->wall)));
    put(out, ",\n\"findings\":", ll_json_findings(run));
    put(out, ",\n\"calls\":", ll_json_calls(&run->calls));
    put(out, ",\n\"kernels\":", ll_json_calls(&run->kernels));
    put(out, ",\n\"regions\":", ll_json_calls(&run->regions));
    LL_EACH (process, run->processes)
        put(out, process == run->processes.items ? ",\n\"processes\":[\n" : ",\n",
            process_of(run, process));
    fputs("]}\n", out);
}

void ll_render_json_changes(FILE *out, const struct ll_run_data *before,
                            const struct ll_run_data *after)
{
    json_t *array = json_array();
    ll_changes changes = ll_find_changes(before, after);
    LL_EACH (change, changes)
        json_array_append_new(array, json_pack("{ss sf sf sf sI sI}", "name", change->name,
                                               "before_s", ll_seconds(change->before), "after_s",
                                               ll_seconds(change->after), "change_s",
                                               ll_seconds(change->after - change->before),
                                               "count_before", WHOLE(change->count_before),
                                               "count_after", WHOLE(change->count_after)));
    free(changes.items);
    put(out, "",
        json_pack("{si sf sf sb so}", "format", 1, "wall_before_s", ll_seconds(before->wall),
                  "wall_after_s", ll_seconds(after->wall), "partial",
                  before->partial || after->partial, "changes", array));
    fputc('\n', out);
}
