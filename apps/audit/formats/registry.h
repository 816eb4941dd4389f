/* The formats that the auditor knows. */
#ifndef AUDIT_FORMATS_REGISTRY_H
#define AUDIT_FORMATS_REGISTRY_H

#include "formats/format.h"

enum { AUDIT_FORMAT_COUNT = 6 };

/* A hash that several formats claim goes to the first. */
extern const struct audit_format *const audit_formats[AUDIT_FORMAT_COUNT];

/* Its place in audit_formats. */
int audit_format_index(const struct audit_format *format);

/* Takes John the Ripper's names in any case, with or without "-opencl". */
int audit_format_named(const char *name, const struct audit_format **format);

#endif
