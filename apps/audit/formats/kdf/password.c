/* Passwords as bytes. */
#include "formats/kdf/password.h"

void audit_password_from_units(struct audit_password *password, const uint16_t *units,
                               uint32_t length)
{
    password->length = length;
    for (uint32_t at = 0; at < length; at++)
        password->bytes[at] = units[at];
}

void audit_password_from_block(struct audit_password *password, const struct audit_block *block,
                               uint64_t index)
{
    uint16_t units[AUDIT_MAX_LENGTH] = {0};
    audit_block_candidate(block, index, units);
    audit_password_from_units(password, units, block->length);
}
