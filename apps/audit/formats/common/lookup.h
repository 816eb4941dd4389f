/* Finding a digest among a salt's targets. */
#ifndef AUDIT_FORMATS_COMMON_LOOKUP_H
#define AUDIT_FORMATS_COMMON_LOOKUP_H

#include "formats/format.h"

/* Whether some target starts with these `size` bytes; at most the targets' digest_size. */
bool audit_targets_have(const struct audit_targets *targets, const void *start, size_t size);

#endif
