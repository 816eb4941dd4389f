/* Which vector instructions to use. A file named *.simd.c is compiled once for each level, with
 * AUDIT_SIMD_BYTES set, and names what it exports through AUDIT_SIMD_NAME. */
#ifndef AUDIT_SUPPORT_SIMD_H
#define AUDIT_SUPPORT_SIMD_H

enum audit_simd { AUDIT_SIMD_BASE, AUDIT_SIMD_AVX2, AUDIT_SIMD_AVX512 };

/* The processor's best, or less if LULL_AUDIT_SIMD is "base" or "avx2". */
enum audit_simd audit_simd(void);
const char *audit_simd_label(void);

#if AUDIT_SIMD_BYTES == 64
#define AUDIT_SIMD_NAME(name) name##_avx512
#elif AUDIT_SIMD_BYTES == 32
#define AUDIT_SIMD_NAME(name) name##_avx2
#else
#define AUDIT_SIMD_NAME(name) name##_base
#endif

/* Declares a function at every level, given a typedef of its type; and picks one. */
#ifdef __x86_64__
#define AUDIT_SIMD_DECLARE(type, name) type name##_base, name##_avx2, name##_avx512
#define AUDIT_SIMD_PICK(name)                          \
    (audit_simd() == AUDIT_SIMD_AVX512 ? name##_avx512 \
     : audit_simd() == AUDIT_SIMD_AVX2 ? name##_avx2   \
                                       : name##_base)
#else
#define AUDIT_SIMD_DECLARE(type, name) type name##_base
#define AUDIT_SIMD_PICK(name) name##_base
#endif

#endif
