/* Compiles only if the device layer's own declarations agree with the CUDA toolkit's. */
#include "lib/device/cuda_api.h"

#if __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>

#define SAME_VALUE(name, value) _Static_assert((int)(name) == (value), #name);
LL_CUDA_CONSTANTS(SAME_VALUE)

/* An unevaluated call fails to compile if the function is missing or has another arity. */
#define ZEROS(...) PICK(__VA_ARGS__, Z11, , , , , Z6, Z5, Z4, Z3, Z2, Z1, )
#define PICK(a, b, c, d, e, f, g, h, i, j, k, zeros, ...) zeros
#define Z1 0
#define Z2 0, 0
#define Z3 0, 0, 0
#define Z4 Z2, Z2
#define Z5 Z3, Z2
#define Z6 Z3, Z3
#define Z11 Z6, Z5
#define APPLY(function, ...) function(__VA_ARGS__)
#define SAME_ARITY(field, symbol, ...) \
    _Static_assert(sizeof(APPLY(symbol, ZEROS(__VA_ARGS__))) == sizeof(int), #symbol);
LL_CUDA_CALLS(SAME_ARITY)
LL_NVRTC_CALLS(SAME_ARITY)
#if CUDA_VERSION >= 12040
LL_CUDA_NEWER_CALLS(SAME_ARITY)
#endif
_Static_assert(sizeof(CUdeviceptr) == sizeof(void *), "addresses are passed as pointers");
#endif
