/* The parts of the NT format: MD4 of a password's UTF-16 code units. */
#ifndef AUDIT_FORMATS_NT_NT_H
#define AUDIT_FORMATS_NT_NT_H

#include "formats/format.h"

enum { NT_DIGEST = 16 };

void audit_nt_digest(const uint16_t *units, uint32_t length, uint8_t digest[NT_DIGEST]);

extern const struct audit_searcher audit_nt_cpu, audit_nt_device;

#endif
