/* What NVIDIA's management library knows about a card. */
#include "lib/device/nvml.h"

#include "base/clock.h"
#include "base/library.h"

#include <pthread.h>

enum { MEMORY_CLOCK = 2 };

struct memory {
    unsigned long long total, free, used;
};

static struct {
    int (*init)(void);
    int (*find)(const char *pci, void **card);
    int (*memory)(void *card, struct memory *memory);
    int (*max_clock)(void *card, int which, unsigned *mhz);
    int (*bus_width)(void *card, unsigned *bits);
} nvml;
static bool usable;

static void start(void)
{
    static const struct ll_symbol symbols[] = {
        {"nvmlInit_v2", &nvml.init, false},
        {"nvmlDeviceGetHandleByPciBusId_v2", &nvml.find, false},
        {"nvmlDeviceGetMemoryInfo", &nvml.memory, false},
        {"nvmlDeviceGetMaxClockInfo", &nvml.max_clock, false},
        {"nvmlDeviceGetMemoryBusWidth", &nvml.bus_width, true},
    };
    usable = !ll_library_fill("libnvidia-ml.so.1", symbols, LL_COUNT(symbols)) && !nvml.init();
}

static void *find_card(const char *pci)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    void *card;
    return usable && !nvml.find(pci, &card) ? card : NULL;
}

uint64_t ll_nvml_free_bytes(const char *pci)
{
    void *card = find_card(pci);
    struct memory memory;
    return card && !nvml.memory(card, &memory) ? memory.free : UINT64_MAX;
}

uint64_t ll_nvml_bandwidth(const char *pci)
{
    void *card = find_card(pci);
    unsigned mhz, bits;
    if (!card || !nvml.bus_width || nvml.max_clock(card, MEMORY_CLOCK, &mhz) ||
        nvml.bus_width(card, &bits))
        return 0;
    return UINT64_C(2000000) * mhz * bits / 8;
}
