/* Passwords as bytes. */
#ifndef AUDIT_FORMATS_KDF_PASSWORD_H
#define AUDIT_FORMATS_KDF_PASSWORD_H

#include "formats/format.h"

struct audit_password {
    uint32_t length;
    uint8_t bytes[AUDIT_MAX_LENGTH];
};

void audit_password_from_units(struct audit_password *password, const uint16_t *units,
                               uint32_t length);
void audit_password_from_block(struct audit_password *password, const struct audit_block *block,
                               uint64_t index);

#endif
