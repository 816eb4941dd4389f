/* Finding the host's NVIDIA GPUs in /sys and /proc. */
#include "cmd/common/host/gpus.h"

#include "cmd/common/host/files.h"
#include "engine/job/launcher.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PCI "%s/sys/bus/pci/devices"
#define DRIVER "%s/proc/driver/nvidia/gpus"

static unsigned pci_number(const char *root, const char *bus_id, const char *file)
{
    char text[24];
    ll_file_text(text, sizeof text, PCI "/%s/%s", root, bus_id, file);
    return (unsigned)strtoul(text, NULL, 16);
}

static bool is_gpu(const char *root, const char *bus_id)
{
    return pci_number(root, bus_id, "vendor") == LL_PCI_NVIDIA &&
           pci_number(root, bus_id, "class") >> 16 == LL_PCI_DISPLAY;
}

/* Returns whether the GPU has a device file. */
static bool describe(const char *root, struct ll_gpu *gpu)
{
    char text[4096], minor[16];
    gpu->device_id = pci_number(root, gpu->bus_id, "device");
    gpu->numa_node = (int)ll_file_number(PCI "/%s/numa_node", root, gpu->bus_id);
    ll_file_text(text, sizeof text, PCI "/%s/local_cpulist", root, gpu->bus_id);
    ll_cpus_parse(text, &gpu->near);
    ll_file_text(text, sizeof text, DRIVER "/%s/information", root, gpu->bus_id);
    ll_field(text, "Model", gpu->model, sizeof gpu->model);
    ll_field(text, "GPU UUID", gpu->uuid, sizeof gpu->uuid);
    return ll_field(text, "Device Minor", minor, sizeof minor) &&
           ll_file_exists("%s/dev/nvidia%s", root, minor);
}

void ll_gpus_read(const char *root, struct ll_gpus *gpus)
{
    /* The driver's own list leaves out GPUs that were handed to another driver or to a guest. */
    char path[PATH_MAX];
    bool driver = ll_file_exists(DRIVER, root), has_file[LL_MOST_GPUS], any_file = false;
    snprintf(path, sizeof path, driver ? DRIVER : PCI, root);
    DIR *folder = opendir(path);
    int found = 0;
    for (struct dirent *entry; folder && found < LL_MOST_GPUS && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.' || !(driver || is_gpu(root, entry->d_name)))
            continue;
        struct ll_gpu *gpu = &gpus->gpu[found];
        snprintf(gpu->bus_id, sizeof gpu->bus_id, "%.23s", entry->d_name);
        any_file |= has_file[found++] = describe(root, gpu);
    }
    if (folder)
        closedir(folder);

    /* A container may see every GPU listed, but CUDA counts only those that it can open. */
    gpus->count = 0;
    for (int i = 0; i < found; i++)
        if (has_file[i] || !any_file)
            gpus->gpu[gpus->count++] = gpus->gpu[i];
    ll_gpus_sort(gpus);
}

static int by_bus(const void *a, const void *b)
{
    return strcmp(((const struct ll_gpu *)a)->bus_id, ((const struct ll_gpu *)b)->bus_id);
}

void ll_gpus_sort(struct ll_gpus *gpus)
{
    qsort(gpus->gpu, (size_t)gpus->count, sizeof *gpus->gpu, by_bus);
}

struct ll_gpu_request ll_gpu_request(void)
{
    return (struct ll_gpu_request){getenv("CUDA_VISIBLE_DEVICES"), getenv("CUDA_DEVICE_ORDER"),
                                   ll_local_rank()};
}
