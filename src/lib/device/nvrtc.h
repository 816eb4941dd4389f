/* Compiling CUDA sources with NVRTC, which is opened at run time. */
#ifndef LULL_LIB_DEVICE_NVRTC_H
#define LULL_LIB_DEVICE_NVRTC_H

#include "lib/device/backend.h"

/* Opens the newest NVRTC whose code a driver of this version (13000 for 13.0) runs. Call it once.
 * Returns NVRTC's own version in the same form, or 0, after which compiling says why. */
int ll_nvrtc_load(int driver_version);

int ll_nvrtc_compile(int arch, const struct ll_compilation *compilation, struct ll_binary *binary);

#endif
