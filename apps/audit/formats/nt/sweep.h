/* NT's vector code. */
#ifndef AUDIT_FORMATS_NT_SWEEP_H
#define AUDIT_FORMATS_NT_SWEEP_H

#include "formats/nt/filter.h"
#include "formats/nt/plan.h"
#include "support/simd.h"

struct nt_sweep {
    const struct audit_search *search;
    const struct nt_plan *plan;
    const uint32_t *inner, *rows;   /* the plan's tables; a row has NT_TEXT_WORDS values */
    const struct nt_filter *filter; /* NULL for one target */
};

/* Searches the range, and returns how many hashes that took. */
typedef uint64_t nt_sweep_fn(const struct nt_sweep *sweep);
AUDIT_SIMD_DECLARE(nt_sweep_fn, audit_nt_sweep);

/* Each step waits for the one before, so several vectors run side by side: as many as have room
 * for their state in registers. */
#define NT_VECTORS(bytes) ((bytes) == 64 ? 6 : 3)
#define NT_LANES(bytes) (NT_VECTORS(bytes) * (bytes) / 4)

#endif
