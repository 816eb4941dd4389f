/* out = factor * in, as CUDA or OpenCL, with a fault to choose. */
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel
#define GLOBAL __global
#define ITEM get_global_id(0)
#define FACTOR factors[0]
#else
#define KERNEL __global__
#define GLOBAL
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)
#define FACTOR table[0]
__constant__ float table[1];
#endif

enum { none, syntax, crash, hang, wrong };

KERNEL void scale(GLOBAL float *out, GLOBAL const float *in, GLOBAL const float *factors, int n)
{
    typedef char must_compile[fault == syntax ? -1 : 1];
    int i = ITEM;
    if (fault == crash)
        ((GLOBAL volatile float *)out)[(long)n << 34] = 1;
    for (long turn = 0; fault == hang && turn < 1L << 32; turn++)
        ((GLOBAL volatile float *)out)[0] += 1;
    if (i < n - (fault == wrong))
        out[i] = FACTOR * in[i];
}
