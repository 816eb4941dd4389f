/* The report as JSON. It is written a process at a time, so that memory stays small. */
#include "cmd/report/render.h"

#include "base/clock.h"
#include "cmd/common/explain/hangs.h"
#include "cmd/common/json_text.h"
#include "cmd/report/balance.h"
#include "cmd/report/pools.h"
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
    ll_run_findings findings = ll_run_find(run);
    json_t *array = ll_findings_json(&findings);
    ll_findings_free(&findings);
    return array;
}

static json_t *from(int least, int value)
{
    return value < least ? json_null() : json_integer(value);
}

json_t *ll_json_site(const struct ll_site *site)
{
    json_t *object =
        ll_source_into_json(json_pack("{ss}", "call", site->source->call), site->source);
    json_object_update_new(
        object,
        json_pack("{so sI sf so so}", "launch", from(1, site->launch), "count", WHOLE(site->count),
                  "total_s", ll_seconds(site->total), "late_rank", from(0, site->late_rank),
                  "late_s", site->late_rank < 0 ? json_null() : json_real(ll_seconds(site->late))));
    return object;
}

json_t *ll_json_launches(const struct ll_run_data *run)
{
    json_t *array = json_array();
    LL_EACH (launch, run->launches) {
        json_t *object =
            json_pack("{si si sn sn sn sn}", "launch", launch->number, "ranks", launch->count,
                      "runtime_s", "load_balance", "communication_efficiency", "balance_gain_s");
        if (launch->runtime)
            json_object_update_new(
                object, json_pack("{sf sf sf sf}", "runtime_s", ll_seconds(launch->runtime),
                                  "load_balance", ll_load_balance(launch),
                                  "communication_efficiency", ll_communication_efficiency(launch),
                                  "balance_gain_s", ll_seconds(ll_balance_gain(launch))));
        json_array_append_new(array, object);
    }
    return array;
}

static void add_causes(json_t *object, const struct ll_process_data *process)
{
    json_t *awaited = json_array(), *pending = json_array();
    LL_EACH (each, process->awaited)
        json_array_append_new(
            awaited, json_pack("{si sf}", "rank", each->rank, "waited_s", ll_seconds(each->time)));
    LL_EACH (wait, process->actor.waits)
        json_array_append_new(pending, ll_pending_into_json(json_object(), wait));
    json_object_update_new(
        object,
        json_pack("{so so sf so so}", "launch", from(1, process->actor.launch), "useful_s",
                  process->actor.ranked ? json_real(ll_seconds(process->useful)) : json_null(),
                  "caused_s", ll_seconds(process->caused), "late_ranks", awaited, "pending",
                  pending));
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
    add_causes(object, process);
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
    put(out, ",\n\"launches\":", ll_json_launches(run));
    put(out, ",\n\"pools\":", ll_json_pools(run));
    fputs(",\n\"sites\":[", out);
    LL_EACH (site, run->sites)
        put(out, site == run->sites.items ? "\n" : ",\n", ll_json_site(site));
    LL_EACH (process, run->processes)
        put(out, process == run->processes.items ? "],\n\"processes\":[\n" : ",\n",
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
