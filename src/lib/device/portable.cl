/* Put before every portable source: the names that mean the same in CUDA and in OpenCL C. */
#ifdef __OPENCL_VERSION__

#define LULL_OPENCL 1
typedef char int8_t;
typedef uchar uint8_t;
typedef short int16_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;
typedef ulong uint64_t;

#define LULL_KERNEL __kernel
#define LULL_FUNCTION static inline __attribute__((always_inline))
#define LULL_GLOBAL __global
#define LULL_SHARED __local
#define LULL_LOCAL __local
#define LULL_TABLE __constant
#define LULL_CONSTANT __constant
#define LULL_RESTRICT restrict
#define LULL_BOUNDS(max_group, min_groups)

#define lull_item(axis) ((uint64_t)get_global_id(axis))
#define lull_item_in_group(axis) ((uint32_t)get_local_id(axis))
#define lull_group(axis) ((uint32_t)get_group_id(axis))
#define lull_group_size(axis) ((uint32_t)get_local_size(axis))
#define lull_group_count(axis) ((uint32_t)get_num_groups(axis))
#define lull_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define lull_atomic_add atomic_add
#define lull_atomic_or atomic_or
#define lull_rotate_left(x, n) rotate((uint32_t)(x), (uint32_t)(n))
#define lull_multiply_high(a, b) mul_hi((uint32_t)(a), (uint32_t)(b))

#else

#define LULL_CUDA 1
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;

#define LULL_KERNEL extern "C" __global__
#define LULL_FUNCTION static __device__ __forceinline__
#define LULL_GLOBAL
#define LULL_SHARED __shared__
#define LULL_LOCAL
#define LULL_TABLE __constant__ const
#define LULL_CONSTANT const
#define LULL_RESTRICT __restrict__
#define LULL_BOUNDS(max_group, min_groups) __launch_bounds__(max_group, min_groups)

#define LULL_AXIS(of, axis) ((axis) == 0 ? of.x : (axis) == 1 ? of.y : of.z)
#define lull_item_in_group(axis) LULL_AXIS(threadIdx, axis)
#define lull_group(axis) LULL_AXIS(blockIdx, axis)
#define lull_group_size(axis) LULL_AXIS(blockDim, axis)
#define lull_group_count(axis) LULL_AXIS(gridDim, axis)
#define lull_item(axis) \
    ((uint64_t)lull_group(axis) * lull_group_size(axis) + lull_item_in_group(axis))
#define lull_barrier() __syncthreads()
#define lull_atomic_add atomicAdd
#define lull_atomic_or atomicOr
#define lull_multiply_high __umulhi
LULL_FUNCTION uint32_t lull_rotate_left(uint32_t x, uint32_t n)
{
    return __funnelshift_l(x, x, n);
}

#endif
