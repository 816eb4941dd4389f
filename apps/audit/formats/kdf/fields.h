/* The numbers and encoded bytes in a hash line. Each reader moves `*text` past its field, and
 * uses `name`, as in "the salt", in its messages. */
#ifndef AUDIT_FORMATS_KDF_FIELDS_H
#define AUDIT_FORMATS_KDF_FIELDS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Moves past `prefix`, in either letter case, if the text starts with it. */
bool audit_field_skip(const char **text, const char *prefix);

int audit_field_number(const char **text, const char *name, uint32_t least, uint32_t most,
                       uint32_t *value);

struct audit_field {
    const char *name;
    char end;             /* what follows the field, if the text does not end there */
    uint32_t least, most; /* bytes */
};

/* These return the number of bytes. */
int audit_field_hex(const char **text, struct audit_field field, uint8_t *bytes);
int audit_field_base64(const char **text, struct audit_field field, uint8_t *bytes);

/* Writes no padding, and a NUL, and returns where the NUL is. */
char *audit_put_base64(char *text, const uint8_t *bytes, size_t count);

#endif
