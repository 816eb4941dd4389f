/* What the CPU's searcher hands to its vector code. */
#ifndef AUDIT_FORMATS_DES_CPU_H
#define AUDIT_FORMATS_DES_CPU_H

#include "formats/des/cipher.h"
#include "formats/des/filter.h"
#include "formats/des/places.h"
#include "support/simd.h"

struct des_job {
    const struct des_scheme *scheme;
    struct des_place places[DES_PLACES];
    const uint32_t *strips[DES_PLACES]; /* plane after plane; NULL if the place needs none */
    const struct des_filter *filter;
};

typedef void des_search_fn(const struct des_job *job, const struct audit_search *search);
AUDIT_SIMD_DECLARE(des_search_fn, audit_des_search);

#endif
