/* Loop hints for the headers that kernels share with the host, which has them from portable.h. */
#define LULL_UNROLL _Pragma("unroll")
#define LULL_NO_UNROLL _Pragma("unroll 1")
