/* Compiles only if the hook's copy of the CUDA driver's constants and layouts matches cuda.h. */
#include "hook/runtimes/cuda/layout.h"

#include <cuda.h>

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #ours)
#define SAME_PLACE(ours, field, theirs, name) \
    SAME(offsetof(struct ours, field), offsetof(theirs, name))

SAME(DRIVER_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED);
SAME(DRIVER_NOT_READY, CUDA_ERROR_NOT_READY);
SAME(DRIVER_LOOK_UP_PER_THREAD, CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM);
SAME(DRIVER_SCHEDULE_SPIN, CU_CTX_SCHED_SPIN);
SAME(DRIVER_SCHEDULE_YIELD, CU_CTX_SCHED_YIELD);
SAME(DRIVER_SCHEDULE_BLOCK, CU_CTX_SCHED_BLOCKING_SYNC);
SAME(DRIVER_SCHEDULE_MASK, CU_CTX_SCHED_MASK);
SAME(DRIVER_MAP_HOST, CU_CTX_MAP_HOST);
SAME(DRIVER_CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME_PLACE(driver_launch_config, stream, CUlaunchConfig, hStream);
SAME_PLACE(driver_copy_2d, width_bytes, CUDA_MEMCPY2D, WidthInBytes);
SAME_PLACE(driver_copy_2d, height, CUDA_MEMCPY2D, Height);
SAME_PLACE(driver_copy_3d, width_bytes, CUDA_MEMCPY3D, WidthInBytes);
SAME_PLACE(driver_copy_3d, depth, CUDA_MEMCPY3D, Depth);
