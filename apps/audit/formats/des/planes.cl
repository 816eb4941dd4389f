/* What rounds.h and the circuits need, on a device. */

typedef uint32_t des_plane;
typedef const struct des_launch *des_salting;

#define DES_FUNCTION LULL_FUNCTION
#define DES_MEMORY LULL_GLOBAL
#define DES_UNROLL _Pragma("unroll")

#ifdef LULL_CUDA
#define count_bits __popc
#else
#define count_bits popcount
#endif

/* The table must be a constant, and the two languages have no way to say so in common. */
#if LULL_NVIDIA_ARCH >= 50 && defined(LULL_CUDA)
template <int table> LULL_FUNCTION uint32_t gate(uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t out;
    asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(out) : "r"(a), "r"(b), "r"(c), "n"(table));
    return out;
}
#define DES_GATE(table, a, b, c) gate<table>(a, b, c)
#elif LULL_NVIDIA_ARCH >= 50
#define DES_GATE(table, a, b, c)                                                          \
    ({                                                                                    \
        uint32_t out;                                                                     \
        asm("lop3.b32 %0, %1, %2, %3, " #table ";" : "=r"(out) : "r"(a), "r"(b), "r"(c)); \
        out;                                                                              \
    })
#endif

DES_FUNCTION des_plane des_expand(const des_plane *right, int at, des_salting salt)
{
    des_plane own = right[DES_EXPANDED(at)];
#ifndef LM
    if (at % 24 < 12) {
        des_plane other = right[DES_EXPANDED((at + 24) % 48)];
#if LULL_NVIDIA_ARCH >= 70
        /* Multiplying has a pipe of its own, which is idle otherwise. */
        return own * salt->keep[at % 24] + other * salt->swap[at % 24];
#else
        return own ^ ((own ^ other) & -salt->swap[at % 24]);
#endif
    }
#endif
    return own;
}
