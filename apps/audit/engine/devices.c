/* Which devices a process works on. */
#include "engine/devices.h"

#include "support/error.h"

#include <ctype.h>
#include <lull/device.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static int add(struct audit_devices *devices, const char *id)
{
    if (devices->count == AUDIT_MAX_WORKERS)
        return audit_fail(EINVAL, "a process can have %d workers at most", AUDIT_MAX_WORKERS);
    snprintf(devices->ids[devices->count++], sizeof *devices->ids, "%s", id);
    return 0;
}

static bool is_of_api(const char *id, const char *api)
{
    size_t size = strlen(api);
    if (strncmp(id, api, size) != 0)
        return false;
    id += size;
    return !*id || (*id == ':' && id[1] && !id[1 + strspn(id + 1, "0123456789")]);
}

static int read_list(const char *list, struct audit_devices *devices)
{
    devices->count = 0;
    do {
        list += strspn(list, " ");
        size_t size = strcspn(list, ",");
        char id[sizeof *devices->ids] = "";
        for (size_t i = 0; i < size && size < sizeof id && list[i] != ' '; i++)
            id[i] = (char)tolower((unsigned char)list[i]);
        if (strcmp(id, "cpu") != 0 && !is_of_api(id, "cuda") && !is_of_api(id, "opencl"))
            return audit_fail(EINVAL,
                              "'%.*s' is no device: write cpu, cuda:N or opencl:N, as "
                              "--list=devices shows them",
                              (int)size, list);
        if (add(devices, id))
            return -EINVAL;
        list += size;
    } while (*list++);
    return 0;
}

int audit_devices_check(const char *list)
{
    struct audit_devices devices;
    return read_list(list, &devices);
}

/* The GPUs of the first API that has any, since one card may show under both. */
static void list_gpus(struct audit_devices *devices)
{
    devices->count = 0;
    struct lull_device_info info = {.size = sizeof info};
    uint32_t api = 0;
    for (size_t i = 0; !lull_device_list(i, &info); i++)
        if (!info.is_cpu && (!api || info.api == api)) {
            api = info.api;
            add(devices, info.id);
        }
}

static int usable_cores(void)
{
    cpu_set_t allowed;
    int cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    char text[64];
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (file && fgets(text, sizeof text, file)) {
        char *rest;
        long quota = strtol(text, &rest, 10), period = strtol(rest, NULL, 10);
        if (quota > 0 && period > 0)
            cores = (int)MIN(cores, howmany(quota, period));
    }
    if (file)
        fclose(file);
    return MIN(cores, AUDIT_MAX_WORKERS / 2);
}

int audit_devices_choose(const struct audit_device_choice *choice, struct audit_devices *devices)
{
    struct audit_devices listed;
    if (choice->list && read_list(choice->list, &listed))
        return -EINVAL;
    if (choice->needs_cpu)
        listed.count = 0;
    else if (!choice->list)
        list_gpus(&listed);
    if (!listed.count)
        add(&listed, "cpu");
    int threads = choice->threads ? choice->threads : choice->seats > 1 ? 1 : usable_cores();
    size_t stride = choice->list ? (size_t)choice->seats : listed.count;
    int status = 0;
    devices->count = 0;
    for (size_t i = (size_t)choice->seat % listed.count; i < listed.count; i += stride)
        for (int left = strcmp(listed.ids[i], "cpu") ? 1 : threads; left && !status; left--)
            status = add(devices, listed.ids[i]);
    return status;
}

static void read_cpu_list(const char *pci, cpu_set_t *cpus)
{
    char path[80], text[1024];
    snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/local_cpulist", pci);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    for (char *at = fgets(text, sizeof text, file); at && isdigit((unsigned char)*at); at++) {
        unsigned long first = strtoul(at, &at, 10);
        unsigned long last = *at == '-' ? strtoul(at + 1, &at, 10) : first;
        for (; first <= last && first < CPU_SETSIZE; first++)
            CPU_SET(first, cpus);
        if (*at != ',')
            break;
    }
    fclose(file);
}

void audit_devices_bind_near(const char *id)
{
    if (!strcmp(id, "cpu"))
        return;
    struct lull_device_info info = {.size = sizeof info};
    size_t index = 0, size = strchr(id, ':') ? sizeof info.id : strlen(id);
    do
        if (lull_device_list(index++, &info))
            return;
    while (strncmp(info.id, id, size) != 0);
    cpu_set_t near, allowed;
    CPU_ZERO(&near);
    read_cpu_list(info.pci, &near);
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return;
    CPU_AND(&near, &near, &allowed);
    if (CPU_COUNT(&near))
        sched_setaffinity(0, sizeof near, &near);
}
