/* What NVIDIA's management library knows about a card and its OpenCL driver does not tell. */
#ifndef LULL_LIB_DEVICE_NVML_H
#define LULL_LIB_DEVICE_NVML_H

#include <stdint.h>

/* UINT64_MAX if unknown. */
uint64_t ll_nvml_free_bytes(const char *pci);

/* The memory bus's limit in bytes a second; 0 if unknown. */
uint64_t ll_nvml_bandwidth(const char *pci);

#endif
