/* The initial state of SHA-512 (FIPS 180-4, 5.3.5), which BLAKE2b borrows. For host and device. */
#ifndef AUDIT_FORMATS_KDF_SHA512_START_H
#define AUDIT_FORMATS_KDF_SHA512_START_H

#ifndef LULL_FUNCTION
#include "formats/kdf/portable.h"
#endif

LULL_TABLE uint64_t sha512_start[8] = {
    0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
    0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
};

#endif
