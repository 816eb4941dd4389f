/* OpenCL's loader, its devices and their limits. */
#include "lib/device/opencl/opencl.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/host.h"
#include "base/kept.h"
#include "base/library.h"
#include "lib/device/nvml.h"

#include <CL/cl_ext.h>
#include <stdio.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 128 };
/* NVIDIA's queries that Khronos's headers lack. */
enum { NVIDIA_PCI_BUS = 0x4008, NVIDIA_PCI_SLOT = 0x4009, NVIDIA_PCI_DOMAIN = 0x400a };

struct ll_opencl ll_cl;
static cl_device_id devices[MOST_DEVICES];
static struct ll_kept started;

int ll_opencl_check(cl_int result)
{
    static const struct {
        cl_int result;
        int code;
        const char *text;
    } known[] = {
        {CL_MEM_OBJECT_ALLOCATION_FAILURE, ENOMEM, "out of device memory"},
        {CL_OUT_OF_HOST_MEMORY, ENOMEM, "out of host memory"},
        {CL_INVALID_BUFFER_SIZE, ENOMEM, "the buffer is too large"},
        {CL_OUT_OF_RESOURCES, EIO, "out of resources, or a kernel crashed"},
        {CL_BUILD_PROGRAM_FAILURE, ENOEXEC, "the compiler refused the source"},
        {CL_INVALID_BUILD_OPTIONS, ENOEXEC, "the compiler refused the options"},
        {CL_INVALID_KERNEL_NAME, ENOENT, "no such kernel"},
        {CL_INVALID_ARG_SIZE, EINVAL, "an argument has the wrong size"},
        {CL_INVALID_ARG_VALUE, EINVAL, "an argument has a bad value"},
        {CL_INVALID_MEM_OBJECT, EINVAL, "an argument should be a buffer"},
        {CL_INVALID_WORK_GROUP_SIZE, EINVAL, "the kernel cannot run in such a group"},
        {CL_INVALID_WORK_ITEM_SIZE, EINVAL, "the group is too long on one axis"},
        {CL_INVALID_GLOBAL_WORK_SIZE, EINVAL, "too many items"},
    };
    if (result == CL_SUCCESS)
        return 0;
    for (size_t i = 0; i < LL_COUNT(known); i++)
        if (known[i].result == result)
            return ll_fail(known[i].code, "%s (OpenCL error %d)", known[i].text, result);
    return ll_fail(EIO, "OpenCL error %d", result);
}

static int find_devices(void)
{
    static const cl_device_type order[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                           CL_DEVICE_TYPE_CPU};
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0, count = 0;
    if (ll_cl.GetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) || !platform_count)
        return ll_fail(ENODEV, "no OpenCL driver is installed");
    for (size_t type = 0; type < LL_COUNT(order); type++) {
        for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS; i++) {
            cl_uint found = 0, room = MOST_DEVICES - count;
            if (!ll_cl.GetDeviceIDs(platforms[i], order[type], room, devices + count, &found))
                count += found < room ? found : room;
        }
    }
    return (int)count;
}

static void start(void)
{
#define SYMBOL(name) {"cl" #name, &ll_cl.name, false},
    static const struct ll_symbol symbols[] = {LL_OPENCL_CALLS(SYMBOL)};
    int status = ll_library_fill("libOpenCL.so.1", symbols, LL_COUNT(symbols));
    ll_keep(&started, status ? status : find_devices());
}

int ll_opencl_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return ll_kept_status(&started);
}

/* A property of 32 or 64 bits; 0 if the device lacks it. */
static uint64_t number(cl_device_id device, cl_device_info name)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } value = {0};
    size_t size = 0;
    if (ll_cl.GetDeviceInfo(device, name, sizeof value, &value, &size))
        return 0;
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

static void text(cl_device_id device, cl_device_info name, char *out, size_t size)
{
    char whole[1024] = "";
    ll_cl.GetDeviceInfo(device, name, sizeof whole - 1, whole, NULL);
    snprintf(out, size, "%.*s", (int)size - 1, whole);
}

static void find_slot(cl_device_id device, struct lull_device_info *info)
{
    cl_device_pci_bus_info_khr pci;
    if (ll_cl.GetDeviceInfo(device, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof pci, &pci, NULL)) {
        if (!info->nvidia_arch)
            return;
        pci = (cl_device_pci_bus_info_khr){number(device, NVIDIA_PCI_DOMAIN),
                                           number(device, NVIDIA_PCI_BUS),
                                           number(device, NVIDIA_PCI_SLOT), 0};
    }
    snprintf(info->pci, sizeof info->pci, "%04x:%02x:%02x.%x", pci.pci_domain & 0xffff,
             pci.pci_bus & 0xff, pci.pci_device & 0xff, pci.pci_function & 7);
}

int ll_opencl_describe(int index, struct lull_device_info *info)
{
    cl_device_id device = devices[index];
    text(device, CL_DEVICE_NAME, info->name, sizeof info->name);
    text(device, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
    info->api = LULL_DEVICE_OPENCL;
    info->is_cpu = (number(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
    info->units = number(device, CL_DEVICE_MAX_COMPUTE_UNITS);
    info->nvidia_arch = number(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                        number(device, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
    info->warp =
        number(device, info->nvidia_arch ? CL_DEVICE_WARP_SIZE_NV : CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    info->max_group = number(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    info->clock_khz = number(device, CL_DEVICE_MAX_CLOCK_FREQUENCY) * 1000;
    info->memory_bytes = number(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->max_buffer_bytes = number(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->shared_bytes = number(device, CL_DEVICE_LOCAL_MEM_SIZE);
    info->cache_bytes = number(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    find_slot(device, info);
    if (info->nvidia_arch)
        info->memory_bytes_per_s = ll_nvml_bandwidth(info->pci);
    return 0;
}

int ll_opencl_open(int index, struct lull_device *device)
{
    cl_int result;
    device->handle = devices[index];
    device->context = ll_cl.CreateContext(NULL, 1, &devices[index], NULL, NULL, &result);
    if (!device->context)
        return ll_opencl_check(result);
    device->queue = ll_cl.CreateCommandQueue(device->context, device->handle, 0, &result);
    if (!device->queue)
        ll_cl.ReleaseContext(device->context);
    return ll_opencl_check(result);
}

void ll_opencl_close(struct lull_device *device)
{
    lull_program_destroy(device->filler);
    ll_cl.ReleaseCommandQueue(device->queue);
    ll_cl.ReleaseContext(device->context);
}

/* OpenCL itself has no word for what other processes use. */
static uint64_t reported_free(const struct lull_device *device)
{
    if (device->info.is_cpu)
        return ll_host_free_memory("");
    if (device->info.nvidia_arch)
        return ll_nvml_free_bytes(device->info.pci);
    size_t kib[4];
    return ll_cl.GetDeviceInfo(device->handle, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, sizeof kib, kib,
                               NULL)
               ? UINT64_MAX
               : kib[0] * 1024;
}

int ll_opencl_free_bytes(struct lull_device *device, uint64_t *bytes)
{
    uint64_t whole = device->info.memory_bytes, used = device->buffer_bytes;
    uint64_t ours = used < whole ? whole - used : 0, reported = reported_free(device);
    *bytes = reported < ours ? reported : ours;
    return 0;
}
