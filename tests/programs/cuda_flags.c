/* Sets and reads contexts' flags in a seeded order, on the real CUDA driver or the stand-in, and
 * prints every code and value.
 *
 *   cuda_flags SEED STEPS DEVICES */
#include "base/hash.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(function, types, ...) \
    printf(" %s=%d", #function, ((int(*) types)dlsym(driver, #function))(__VA_ARGS__))

enum { MOST_DEVICES = 2 };
static void *driver, *primaries[MOST_DEVICES], *created;

static void retain_or_release(int device, int resets)
{
    if (!primaries[device]) {
        CALL(cuDevicePrimaryCtxRetain, (void **, int), &primaries[device], device);
        CALL(cuCtxSetCurrent, (void *), primaries[device]);
        return;
    }
    CALL(cuCtxSetCurrent, (void *), NULL);
    CALL(cuDevicePrimaryCtxRelease_v2, (int), device);
    if (resets)
        CALL(cuDevicePrimaryCtxReset_v2, (int), device);
    primaries[device] = NULL;
}

static void step(uint64_t dice, int device)
{
    static const unsigned choices[] = {0, 0, 1, 2, 4, 3, 8, 0x10, 0x11, 0x14, 0x4000};
    unsigned flags = choices[(dice >> 8) % (sizeof choices / sizeof *choices)];
    printf("device %d flags %#x", device, flags);
    switch ((dice >> 24) % 8) {
    case 0:
        retain_or_release(device, (int)(dice >> 40 & 1));
        break;
    case 1:
        if (created)
            CALL(cuCtxDestroy_v2, (void *), created);
        created = NULL;
        CALL(cuCtxCreate_v2, (void **, unsigned, int), &created, flags, device);
        break;
    case 2:
        CALL(cuDevicePrimaryCtxSetFlags, (int, unsigned), device, flags);
        break;
    case 3:
        CALL(cuDevicePrimaryCtxSetFlags_v2, (int, unsigned), dice >> 40 & 7 ? device : 99, flags);
        break;
    case 4:
        CALL(cuCtxSetFlags, (unsigned), flags);
        break;
    default:
        CALL(cuCtxSetCurrent, (void *), dice >> 40 & 1 ? primaries[device] : created);
    }
}

int main(int argc, char **argv)
{
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (argc != 4 || !driver)
        return 2;
    CALL(cuInit, (unsigned), 0);
    uint64_t dice = strtoull(argv[1], NULL, 10), devices = strtoull(argv[3], NULL, 10);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
        dice = ll_hash(dice, (uint64_t)left);
        int device = (int)((dice >> 48) % devices % MOST_DEVICES), active = -1;
        unsigned own = ~0U, of_device = ~0U;
        step(dice, device);
        CALL(cuCtxGetFlags, (unsigned *), &own);
        CALL(cuDevicePrimaryCtxGetState, (int, unsigned *, int *), device, &of_device, &active);
        printf(" own %#x device's %#x active %d\n", own, of_device, active);
    }
    return 0;
}
