/* Which GPU a process will use, by CUDA's rules, and the CPUs near it. No I/O. */
#include "cmd/common/host/gpus.h"

#include "base/error.h"
#include "base/text.h"
#include "cmd/common/host/names.h"

#include <string.h>
#include <strings.h>

/* CUDA numbers the fastest GPU first unless told otherwise, and only the driver knows which. */
static bool numbered_by_bus(const struct ll_gpus *gpus, const char *order)
{
    bool alike = true;
    for (int i = 1; i < gpus->count; i++)
        alike &= gpus->gpu[i].device_id == gpus->gpu[0].device_id;
    return alike || (order && !strcmp(order, "PCI_BUS_ID"));
}

/* A UUID may be cut short while it stays unique. Returns -1 for a name that fits no one GPU. */
static int find_by_uuid(const struct ll_gpus *gpus, const char *name)
{
    /* A MIG instance has a UUID of its own, which only the driver can place. */
    if (!strncmp(name, "MIG-", 4))
        return gpus->count == 1 ? 0 : -1;
    int found = -1, matches = 0;
    for (int i = 0; i < gpus->count; i++) {
        if (!strncasecmp(gpus->gpu[i].uuid, name, strlen(name))) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : -1;
}

/* The first entry that names no GPU ends the list, as it does for CUDA. */
static int list_visible(const struct ll_gpus *gpus, const char *list, int *visible, bool *by_number)
{
    int count = 0;
    for (char name[LL_NAME_SIZE]; count < gpus->count && ll_names_next(&list, name);) {
        int64_t index = 0;
        if (ll_parse_integer(name, 0, gpus->count - 1, &index))
            *by_number = true;
        else if ((index = find_by_uuid(gpus, name)) < 0)
            break;
        visible[count++] = (int)index;
    }
    return count;
}

int ll_gpus_choose(const struct ll_gpus *gpus, const struct ll_gpu_request *request,
                   int chosen[LL_MOST_GPUS])
{
    if (gpus->count < 1)
        return ll_fail(ENODEV, "this host shows no NVIDIA GPU");
    int count = 0;
    bool by_number = !request->visible;
    if (request->visible)
        count = list_visible(gpus, request->visible, chosen, &by_number);
    else
        for (; count < gpus->count; count++)
            chosen[count] = count;
    if (!count)
        return ll_fail(ENODEV, "CUDA_VISIBLE_DEVICES='%.80s' names no GPU that Lull can place",
                       request->visible);
    if (by_number && !numbered_by_bus(gpus, request->order))
        return ll_fail(EINVAL, "the GPUs differ in model, so CUDA's numbering is unknown; set "
                               "CUDA_DEVICE_ORDER=PCI_BUS_ID, or name them by UUID");
    if (request->local_rank < 0)
        return count;
    chosen[0] = chosen[request->local_rank % count];
    return 1;
}

int ll_gpus_near_cpus(const struct ll_gpus *gpus, const struct ll_gpu_request *request,
                      const cpu_set_t *allowed, cpu_set_t *near)
{
    int chosen[LL_MOST_GPUS] = {0}, count = ll_gpus_choose(gpus, request, chosen);
    if (count < 0)
        return count;
    CPU_ZERO(near);
    for (int i = 0; i < count; i++) {
        const struct ll_gpu *gpu = &gpus->gpu[chosen[i]];
        if (!CPU_COUNT(&gpu->near))
            return ll_fail(ENODATA, "the host does not say which CPUs are near GPU %s",
                           gpu->bus_id);
        CPU_OR(near, near, &gpu->near);
    }
    if (!ll_cpus_shared(near, allowed))
        return ll_fail(ERANGE,
                       "the GPU is near CPUs %.100s, but this process may only use CPUs %.100s; "
                       "start it unbound (mpiexec --bind-to none)",
                       ll_cpus_label(near).text, ll_cpus_label(allowed).text);
    CPU_AND(near, near, allowed);
    return 0;
}
