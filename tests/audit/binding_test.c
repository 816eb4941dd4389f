/* Ranks take their GPUs in turn, and bind near them, on a made-up host. The linker sends the list
 * of devices and the reading of /sys here. */
#include "engine/devices.h"
#include "unit.h"

#include <errno.h>
#include <lull/device.h>
#include <sched.h>
#include <stdio.h>

enum { GPUS = 2 };

static char near_cpus[GPUS][64]; /* as in local_cpulist; empty if there is no such file */
static cpu_set_t allowed;
static int cpus[2];

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __wrap_lull_device_list(size_t index, struct lull_device_info *info);
FILE *__wrap_fopen(const char *path, const char *mode);
FILE *__real_fopen(const char *path, const char *mode);

int __wrap_lull_device_list(size_t index, struct lull_device_info *info)
{
    if (index >= GPUS)
        return -ENODEV;
    *info = (struct lull_device_info){.size = sizeof *info, .api = LULL_DEVICE_CUDA};
    snprintf(info->id, sizeof info->id, "cuda:%d", (int)index);
    snprintf(info->pci, sizeof info->pci, "0000:c%d:00.0", (int)index);
    return 0;
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
    for (int gpu = 0; gpu < GPUS; gpu++) {
        char own[64];
        snprintf(own, sizeof own, "/sys/bus/pci/devices/0000:c%d:00.0/local_cpulist", gpu);
        if (!strcmp(path, own))
            return *near_cpus[gpu] ? fmemopen(near_cpus[gpu], strlen(near_cpus[gpu]), "r") : NULL;
    }
    return __real_fopen(path, mode);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Each GPU is near one of two real CPUs, and near some that this host lacks. */
static void make_host(void)
{
    int found = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && found < 2; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            cpus[found++] = cpu;
    if (found < 2)
        skip();
    snprintf(near_cpus[0], sizeof *near_cpus, "%d,5000-5003\n", cpus[0]);
    snprintf(near_cpus[1], sizeof *near_cpus, "1022-1023,%d-%d\n", cpus[1], cpus[1]);
}

/* Starts on the CPUs whose bits are in `start`, and gives the same bits for where it ends up. */
static unsigned bound_to(const char *id, unsigned start)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int i = 0; i < 2; i++)
        if (start >> i & 1)
            CPU_SET(cpus[i], &set);
    assert_int_equal(sched_setaffinity(0, sizeof set, &set), 0);
    audit_devices_bind_near(id);
    assert_int_equal(sched_getaffinity(0, sizeof set, &set), 0);
    return !!CPU_ISSET(cpus[0], &set) | !!CPU_ISSET(cpus[1], &set) << 1;
}

TEST(each_rank_binds_near_the_gpu_that_it_gets)
{
    make_host();
    for (int seat = 0; seat < 2 * GPUS; seat++) {
        struct audit_device_choice choice = {.seat = seat, .seats = 2 * GPUS};
        struct audit_devices devices;
        assert_int_equal(audit_devices_choose(&choice, &devices), 0);
        assert_int_equal(devices.count, 1);
        assert_int_equal(bound_to(devices.ids[0], 3), 1 << seat % GPUS);
    }
    assert_int_equal(bound_to("cuda", 3), 1);
}

TEST(a_launchers_binding_is_never_left)
{
    make_host();
    assert_int_equal(bound_to("cuda:0", 2), 2);
}

TEST(nothing_changes_where_the_place_is_unknown)
{
    make_host();
    assert_int_equal(bound_to("cpu", 3), 3);
    assert_int_equal(bound_to("cuda:10", 3), 3);
    *near_cpus[0] = '\0';
    assert_int_equal(bound_to("cuda:0", 3), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rank_binds_near_the_gpu_that_it_gets),
        cmocka_unit_test(a_launchers_binding_is_never_left),
        cmocka_unit_test(nothing_changes_where_the_place_is_unknown),
    };
    sched_getaffinity(0, sizeof allowed, &allowed);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
