/* One kernel of adjustable length on one device, through either API. */
#ifndef GPU_LOAD_DEVICE_H
#define GPU_LOAD_DEVICE_H

#include <stdint.h>

struct device {
    void (*open)(char *name, int size);
    void (*launch)(uint64_t rounds);
    void (*wait)(void);
    void (*wait_blocking)(void); /* NULL if the API has no such wait */
};
extern const struct device cuda_device, opencl_device;

/* These end the program with a message when something is missing or fails. */
void *open_library(const char *file);
void *find_function(void *library, const char *name);
void check(int status, const char *what);

#endif
