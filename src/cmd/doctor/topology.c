/* The machine's shape from hwloc, which is loaded only here so that `lull` runs without it. */
#include "cmd/doctor/gather.h"

#include "base/error.h"

#if __has_include(<hwloc.h>)
#include "base/library.h"
#include "base/text.h"

#include <hwloc.h>
#include <lull/lull.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_XML_MIB = 16 };

/* hwloc's inline helpers call the library by name, so none of them can be used. */
#define CALLS(X)                     \
    X(topology_init);                \
    X(topology_set_flags);           \
    X(topology_set_xmlbuffer);       \
    X(topology_set_io_types_filter); \
    X(topology_load);                \
    X(topology_destroy);             \
    X(get_type_depth);               \
    X(get_nbobjs_by_depth);          \
    X(get_obj_by_depth);             \
    X(bitmap_isset);                 \
    X(bitmap_first);                 \
    X(bitmap_weight)
#define MEMBER(name) __typeof__(hwloc_##name) *name
static struct {
    CALLS(MEMBER);
} hw;

static int load_hwloc(void)
{
    struct ll_library library;
    if (ll_library_load(&library, "libhwloc.so.15", LL_LIBRARY_PRIVATE))
        return ll_fail(ENOENT, "hwloc 2 is not installed (%s)", lull_error());
#define FIND(name) *(void **)&hw.name = ll_library_symbol(&library, "hwloc_" #name)
    CALLS(FIND);
    return ll_library_status(&library);
}

/* hwloc's built-in parser takes no byte-order mark, carriage return or blank line. */
static void clean(char *text)
{
    char *out = text;
    for (const char *in = text + ll_bom_length(text); *in; in++)
        if (*in != '\r' && !(*in == '\n' && (out == text || out[-1] == '\n')))
            *out++ = *in;
    *out = '\0';
}

static int read_xml(const char *path, char **text)
{
    struct stat file;
    if (stat(path, &file))
        return ll_fail(errno, "cannot read %.200s: %s", path, strerror(errno));
    if (!S_ISREG(file.st_mode) || file.st_size > MOST_XML_MIB << 20)
        return ll_fail(EFBIG, "%.200s is not a plain file of at most %d MiB", path, MOST_XML_MIB);
    size_t size = (size_t)file.st_size + 1;
    *text = malloc(size);
    int error = *text ? (int)-ll_read_text(path, *text, size) : ENOMEM;
    if (error > 0)
        return ll_fail(error, "cannot read %.200s: %s", path, strerror(error));
    clean(*text);
    return 0;
}

static int count_of(hwloc_topology_t topology, hwloc_obj_type_t type)
{
    return (int)hw.get_nbobjs_by_depth(topology, hw.get_type_depth(topology, type));
}

static cpu_set_t cpus_of(hwloc_obj_t object)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (hw.bitmap_isset(object->cpuset, cpu))
            CPU_SET(cpu, &cpus);
    return cpus;
}

static void describe(hwloc_obj_t device, struct ll_gpu *gpu)
{
    const struct hwloc_pcidev_attr_s *pci = &device->attr->pcidev;
    *gpu = (struct ll_gpu){.device_id = pci->device_id};
    snprintf(gpu->bus_id, sizeof gpu->bus_id, "%04x:%02x:%02x.%x", pci->domain, pci->bus, pci->dev,
             pci->func);
    for (hwloc_obj_t os = device->io_first_child; os; os = os->next_sibling) {
        for (unsigned i = 0; i < os->infos_count; i++) {
            if (!strcmp(os->infos[i].name, "NVIDIAUUID"))
                snprintf(gpu->uuid, sizeof gpu->uuid, "%s", os->infos[i].value);
            else if (!strcmp(os->infos[i].name, "GPUModel"))
                snprintf(gpu->model, sizeof gpu->model, "%s", os->infos[i].value);
        }
    }
    hwloc_obj_t home = device;
    while (!home->cpuset)
        home = home->parent;
    gpu->numa_node = hw.bitmap_weight(home->nodeset) == 1 ? hw.bitmap_first(home->nodeset) : -1;
    gpu->near = cpus_of(home);
}

static void take_gpus(hwloc_topology_t topology, struct ll_gpus *gpus)
{
    hwloc_obj_t device = hw.get_obj_by_depth(topology, HWLOC_TYPE_DEPTH_PCI_DEVICE, 0);
    for (; device && gpus->count < LL_MOST_GPUS; device = device->next_cousin)
        if (device->attr->pcidev.vendor_id == LL_PCI_NVIDIA &&
            device->attr->pcidev.class_id >> 8 == LL_PCI_DISPLAY)
            describe(device, &gpus->gpu[gpus->count++]);
    ll_gpus_sort(gpus);
}

static int check_cpus(hwloc_topology_t topology, const char *path, const cpu_set_t *allowed)
{
    cpu_set_t present = cpus_of(hw.get_obj_by_depth(topology, 0, 0));
    for (unsigned cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, allowed) && !CPU_ISSET(cpu, &present))
            return ll_fail(EINVAL, "%.200s has no CPU %u; choose among its %.200s with --cpus",
                           path, cpu, ll_cpus_label(&present).text);
    return 0;
}

/* Devices are taken from a recording only. Finding live ones would start every GPU runtime for
 * which hwloc has a plugin, and sysfs tells the same. */
static int examine(const char *path, const char *xml, struct ll_facts *facts)
{
    hwloc_topology_t topology;
    if (hw.topology_init(&topology))
        return ll_fail(errno, "hwloc did not start: %s", strerror(errno));
    hw.topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
    if (xml)
        hw.topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
    int status = 0;
    if ((xml && hw.topology_set_xmlbuffer(topology, xml, (int)strlen(xml) + 1)) ||
        hw.topology_load(topology)) {
        status =
            xml ? ll_fail(EINVAL, "%.200s is not a topology as `lstopo FILE.xml` saves it", path)
                : ll_fail(errno, "hwloc cannot read this machine: %s", strerror(errno));
    } else {
        facts->topology = (struct ll_topology_facts){
            count_of(topology, HWLOC_OBJ_PACKAGE), count_of(topology, HWLOC_OBJ_NUMANODE),
            count_of(topology, HWLOC_OBJ_CORE), count_of(topology, HWLOC_OBJ_PU)};
        if (xml) {
            take_gpus(topology, &facts->gpus);
            status = check_cpus(topology, path, &facts->host.allowed);
        }
    }
    hw.topology_destroy(topology);
    return status;
}

int ll_gather_topology(const char *xml, struct ll_facts *facts)
{
    char *text = NULL;
    int status = xml ? read_xml(xml, &text) : 0;
    if (!status)
        status = load_hwloc();
    if (!status)
        status = examine(xml, text, facts);
    free(text);
    return status;
}

#else

int ll_gather_topology(const char *xml, struct ll_facts *facts)
{
    (void)xml;
    (void)facts;
    return ll_fail(ENOSYS, "this lull was built without hwloc's headers");
}

#endif
