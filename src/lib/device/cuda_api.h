/* The parts of the CUDA driver and of NVRTC that the device layer uses, declared here so that it
 * builds without the toolkit. tests/device/cuda_api_check.c compares them with the real headers. */
#ifndef LULL_LIB_DEVICE_CUDA_API_H
#define LULL_LIB_DEVICE_CUDA_API_H

#include <stddef.h>

#define LL_CUDA_CONSTANTS(X)                              \
    X(CUDA_ERROR_INVALID_VALUE, 1)                        \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2)                        \
    X(CUDA_ERROR_NO_DEVICE, 100)                          \
    X(CUDA_ERROR_NOT_FOUND, 500)                          \
    X(CUDA_ERROR_NOT_READY, 600)                          \
    X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701)            \
    X(CU_STREAM_NON_BLOCKING, 1)                          \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)       \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8) \
    X(CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                  \
    X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13)                 \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)       \
    X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36)          \
    X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37)    \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38)              \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)   \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)   \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)         \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1)             \
    X(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 3)              \
    X(CU_FUNC_ATTRIBUTE_NUM_REGS, 4)                      \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
    X(NVRTC_ERROR_INVALID_OPTION, 5)                      \
    X(NVRTC_ERROR_COMPILATION, 6)

#define LL_CUDA_CONSTANT(name, value) LL_##name = value,
enum { LL_CUDA_CONSTANTS(LL_CUDA_CONSTANT) };

/* Handles and device addresses are all pointer-sized. Each row: field, symbol, parameters. */
#define LL_CUDA_CALLS(X)                                                                          \
    X(init, cuInit, unsigned)                                                                     \
    X(version, cuDriverGetVersion, int *)                                                         \
    X(error_text, cuGetErrorString, int, const char **)                                           \
    X(count, cuDeviceGetCount, int *)                                                             \
    X(device, cuDeviceGet, int *, int)                                                            \
    X(name, cuDeviceGetName, char *, int, int)                                                    \
    X(pci, cuDeviceGetPCIBusId, char *, int, int)                                                 \
    X(total_memory, cuDeviceTotalMem_v2, size_t *, int)                                           \
    X(attribute, cuDeviceGetAttribute, int *, int, int)                                           \
    X(retain, cuDevicePrimaryCtxRetain, void **, int)                                             \
    X(release, cuDevicePrimaryCtxRelease_v2, int)                                                 \
    X(push, cuCtxPushCurrent_v2, void *)                                                          \
    X(pop, cuCtxPopCurrent_v2, void **)                                                           \
    X(free_memory, cuMemGetInfo_v2, size_t *, size_t *)                                           \
    X(allocate, cuMemAlloc_v2, void **, size_t)                                                   \
    X(deallocate, cuMemFree_v2, void *)                                                           \
    X(pin, cuMemAllocHost_v2, void **, size_t)                                                    \
    X(unpin, cuMemFreeHost, void *)                                                               \
    X(stream_create, cuStreamCreate, void **, unsigned)                                           \
    X(stream_destroy, cuStreamDestroy_v2, void *)                                                 \
    X(stream_query, cuStreamQuery, void *)                                                        \
    X(write, cuMemcpyHtoDAsync_v2, void *, const void *, size_t, void *)                          \
    X(read, cuMemcpyDtoHAsync_v2, void *, void *, size_t, void *)                                 \
    X(fill, cuMemsetD8Async, void *, unsigned char, size_t, void *)                               \
    X(launch, cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, void *, void **, void **)                                                         \
    X(event_create, cuEventCreate, void **, unsigned)                                             \
    X(event_destroy, cuEventDestroy_v2, void *)                                                   \
    X(event_record, cuEventRecord, void *, void *)                                                \
    X(event_query, cuEventQuery, void *)                                                          \
    X(event_elapsed, cuEventElapsedTime, float *, void *, void *)                                 \
    X(load, cuModuleLoadData, void **, const void *)                                              \
    X(unload, cuModuleUnload, void *)                                                             \
    X(function, cuModuleGetFunction, void **, void *, const char *)                               \
    X(variable, cuModuleGetGlobal_v2, void **, size_t *, void *, const char *)                    \
    X(function_get, cuFuncGetAttribute, int *, int, void *)                                       \
    X(function_set, cuFuncSetAttribute, void *, int, int)

/* From CUDA 12.4. */
#define LL_CUDA_NEWER_CALLS(X) X(parameter, cuFuncGetParamInfo, void *, size_t, size_t *, size_t *)

#define LL_NVRTC_CALLS(X)                                                                        \
    X(version, nvrtcVersion, int *, int *)                                                       \
    X(arch_count, nvrtcGetNumSupportedArchs, int *)                                              \
    X(archs, nvrtcGetSupportedArchs, int *)                                                      \
    X(create, nvrtcCreateProgram, void **, const char *, const char *, int, const char *const *, \
      const char *const *)                                                                       \
    X(destroy, nvrtcDestroyProgram, void **)                                                     \
    X(add_name, nvrtcAddNameExpression, void *, const char *)                                    \
    X(lowered_name, nvrtcGetLoweredName, void *, const char *, const char **)                    \
    X(compile, nvrtcCompileProgram, void *, int, const char *const *)                            \
    X(log_size, nvrtcGetProgramLogSize, void *, size_t *)                                        \
    X(log, nvrtcGetProgramLog, void *, char *)                                                   \
    X(cubin_size, nvrtcGetCUBINSize, void *, size_t *)                                           \
    X(cubin, nvrtcGetCUBIN, void *, char *)                                                      \
    X(ptx_size, nvrtcGetPTXSize, void *, size_t *)                                               \
    X(ptx, nvrtcGetPTX, void *, char *)

#define LL_CUDA_FIELD(field, symbol, ...) int (*field)(__VA_ARGS__);

#endif
