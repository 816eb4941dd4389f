/* `lull doctor --json`. What the host does not say is null. */
#include "cmd/doctor/print.h"

#include "base/clock.h"
#include "cmd/common/json.h"

static json_t *text(const char *value)
{
    return *value ? ll_json_text(value) : json_null();
}

static json_t *number(int64_t value)
{
    return value >= 0 ? json_integer(value) : json_null();
}

static json_t *seconds(int64_t ns)
{
    return ns >= 0 ? json_real(ll_seconds(ns)) : json_null();
}

static json_t *names(const char *list)
{
    json_t *array = json_array();
    for (char name[LL_NAME_SIZE]; ll_names_next(&list, name);)
        json_array_append_new(array, text(name));
    return array;
}

static json_t *findings_json(const struct ll_findings *findings)
{
    json_t *array = json_array();
    for (const struct ll_finding *it = findings->item; it < findings->item + findings->count; it++)
        json_array_append_new(array, json_pack("{ss ss so so}", "id", it->id, "severity",
                                               it->problem ? "problem" : "note", "message",
                                               text(it->message), "advice", text(it->advice)));
    return array;
}

static json_t *host_json(const struct ll_host_facts *host)
{
    json_t *object = json_object();
    json_object_set_new(object, "allowed_cpus", text(ll_cpus_label(&host->allowed).text));
    json_object_set_new(object, "online_cpus", number(host->online));
    json_object_set_new(object, "quota_cores",
                        host->quota > 0 ? json_real(host->quota) : json_null());
    json_object_set_new(object, "runnable_threads", number(host->runnable));
    json_object_set_new(object, "governor", text(host->governor));
    json_object_set_new(object, "idle_states", names(host->idle_states));
    json_object_set_new(object, "idle_exit_s", seconds(host->idle_exit));
    json_object_set_new(object, "autogroups", json_boolean(host->autogroups));
    json_object_set_new(object, "timer_slack_s", seconds(host->timer_slack));
    json_object_set_new(object, "shm_bytes", number(host->shm_bytes));
    json_object_set_new(object, "rdma_devices", names(host->rdma_devices));
    return object;
}

static json_t *topology_json(const struct ll_topology_facts *shape)
{
    if (!shape->cpus)
        return json_null();
    return json_pack("{si si si si}", "sockets", shape->packages, "numa_nodes", shape->numa_nodes,
                     "cores", shape->cores, "cpus", shape->cpus);
}

static json_t *gpus_json(const struct ll_gpus *gpus)
{
    json_t *array = json_array();
    for (const struct ll_gpu *gpu = gpus->gpu; gpu < gpus->gpu + gpus->count; gpu++)
        json_array_append_new(array,
                              json_pack("{so so so so}", "bus_id", text(gpu->bus_id), "model",
                                        text(gpu->model), "numa_node", number(gpu->numa_node),
                                        "near_cpus", text(ll_cpus_label(&gpu->near).text)));
    return array;
}

static json_t *libraries_json(const struct ll_library_facts *found)
{
    json_t *object = json_object();
    json_object_set_new(object, "launcher", text(found->launcher));
    json_object_set_new(object, "open_mpi_version", text(found->open_mpi_version));
    json_object_set_new(object, "mpich_version", text(found->mpich_version));
    json_object_set_new(object, "mpich_device", text(found->mpich_device));
    json_object_set_new(object, "mpich_configure", text(found->mpich_configure));
    json_object_set_new(object, "libfabric_providers", names(found->providers));
    json_object_set_new(object, "ucx_transports", names(found->transports));
    return object;
}

static json_t *pools_json(const struct ll_pool_facts *pools)
{
    json_t *array = json_array();
    for (int i = 0; i < pools->installed_count; i++) {
        const struct ll_pool_library *pool = &pools->installed[i];
        json_array_append_new(array, json_pack("{ss so sb so}", "runtime", pool->runtime, "path",
                                               text(pool->path), "reached", !pool->remedy, "remedy",
                                               text(pool->remedy ? pool->remedy : "")));
    }
    return array;
}

static json_t *lateness_json(const struct ll_sleep_facts *sleeps)
{
    json_t *array = json_array();
    for (int i = 0; i < sleeps->late_count; i++) {
        const struct ll_late_sleep *row = &sleeps->late[i];
        json_array_append_new(
            array, json_pack("{ss so so so si}", "call", ll_sleep_call_names[row->call], "sleep_s",
                             seconds(row->length), "median_s", seconds(row->median), "worst_s",
                             seconds(row->worst), "samples", row->samples));
    }
    return array;
}

static json_t *work_json(const struct ll_sleep_facts *sleeps)
{
    json_t *array = json_array();
    for (int i = 0; i < sleeps->after_count; i++) {
        const struct ll_work_after_sleep *row = &sleeps->after[i];
        json_array_append_new(array, json_pack("{so so sf sf si}", "cpu", number(row->cpu),
                                               "sleep_s", seconds(row->length), "ratio", row->ratio,
                                               "lower_quartile_ratio", row->ratio_low, "pairs",
                                               row->pairs));
    }
    return array;
}

int cli_doctor_json(const struct ll_facts *facts, const struct ll_findings *findings)
{
    json_t *variables = json_object(), *gaps = json_array();
    for (int i = 0; i < LL_VARIABLE_COUNT; i++)
        if (facts->variable[i])
            json_object_set_new(variables, ll_variable_names[i], ll_json_text(facts->variable[i]));
    for (int i = 0; i < facts->gap_count; i++)
        json_array_append_new(gaps, text(facts->gaps[i]));
    json_t *report = json_pack("{si}", "format", 1);
    json_object_set_new(report, "findings", findings_json(findings));
    json_object_set_new(report, "not_checked", gaps);
    json_object_set_new(report, "host", host_json(&facts->host));
    json_object_set_new(report, "topology", topology_json(&facts->topology));
    json_object_set_new(report, "gpus", gpus_json(&facts->gpus));
    json_object_set_new(report, "libraries", libraries_json(&facts->libraries));
    json_object_set_new(report, "pools", pools_json(&facts->pools));
    json_object_set_new(report, "variables", variables);
    json_object_set_new(report, "sleep_lateness", lateness_json(&facts->sleeps));
    json_object_set_new(report, "work_after_sleep", work_json(&facts->sleeps));
    return cli_json_print(report);
}
