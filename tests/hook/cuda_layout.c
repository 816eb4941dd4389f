/* Compiles only if the hook's copy of the CUDA driver's constants and layouts matches cuda.h. */
#include "hook/cuda/layout.h"

#include <cuda.h>

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define SAME_PLACE(ours, field, theirs, name) \
    SAME(offsetof(struct ours, field), offsetof(theirs, name))

SAME(DRIVER_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED);
SAME(DRIVER_NOT_READY, CUDA_ERROR_NOT_READY);
SAME(DRIVER_LOOK_UP_PER_THREAD, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
SAME(DRIVER_EVENT_BLOCKING, CU_EVENT_BLOCKING_SYNC);
SAME(DRIVER_EVENT_UNTIMED, CU_EVENT_DISABLE_TIMING);
SAME(DRIVER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(DRIVER_MEMORY_HOST, CU_MEMORYTYPE_HOST);
SAME(DRIVER_MEMORY_DEVICE, CU_MEMORYTYPE_DEVICE);
SAME(DRIVER_MEMORY_UNIFIED, CU_MEMORYTYPE_UNIFIED);
SAME_PLACE(driver_launch_config, stream, CUlaunchConfig, hStream);
SAME_PLACE(driver_copy_2d, from.place.device, CUDA_MEMCPY2D, srcDevice);
SAME_PLACE(driver_copy_2d, to.place.memory_type, CUDA_MEMCPY2D, dstMemoryType);
SAME_PLACE(driver_copy_2d, to.place.host, CUDA_MEMCPY2D, dstHost);
SAME_PLACE(driver_copy_2d, height, CUDA_MEMCPY2D, Height);
SAME_PLACE(driver_copy_3d, from.place.device, CUDA_MEMCPY3D, srcDevice);
SAME_PLACE(driver_copy_3d, to.place.memory_type, CUDA_MEMCPY3D, dstMemoryType);
SAME_PLACE(driver_copy_3d, depth, CUDA_MEMCPY3D, Depth);
