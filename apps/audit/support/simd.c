/* Which vector instructions to use. */
#include "support/simd.h"

#include <stdlib.h>
#include <strings.h>

enum audit_simd audit_simd(void)
{
#ifdef __x86_64__
    const char *most = getenv("LULL_AUDIT_SIMD");
    if (!__builtin_cpu_supports("avx2") || (most && !strcasecmp(most, "base")))
        return AUDIT_SIMD_BASE;
    if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512bw") ||
        (most && !strcasecmp(most, "avx2")))
        return AUDIT_SIMD_AVX2;
    return AUDIT_SIMD_AVX512;
#else
    return AUDIT_SIMD_BASE;
#endif
}

const char *audit_simd_label(void)
{
    static const char *const labels[] = {"128-bit vectors", "AVX2", "AVX-512"};
    return labels[audit_simd()];
}
