/* Compiled programs on disk. Any fault here only means compiling again. */
#ifndef LULL_LIB_DEVICE_KERNEL_CACHE_H
#define LULL_LIB_DEVICE_KERNEL_CACHE_H

#include "lib/device/backend.h"

/* `key` is all that decided the binary, as text. It is stored whole, so no hash can confuse two. */
bool ll_kernel_cache_get(const char *key, struct ll_binary *binary);
void ll_kernel_cache_put(const char *key, const struct ll_binary *binary);

#endif
