/* The bitsliced searchers of LM and descrypt. */
#ifndef AUDIT_FORMATS_DES_SEARCHERS_H
#define AUDIT_FORMATS_DES_SEARCHERS_H

#include "formats/format.h"

extern const struct audit_searcher audit_lm_cpu, audit_descrypt_cpu;
extern const struct audit_searcher audit_lm_device, audit_descrypt_device;

#endif
