/* The passwords that a pot file has for a table's accounts. */
#ifndef AUDIT_REPORT_PASSWORDS_H
#define AUDIT_REPORT_PASSWORDS_H

#include "candidates/codec.h"
#include "hashes/table.h"

struct audit_passwords {
    const struct audit_table *table;
    struct audit_arena text;
    struct {
        uint32_t offset;
        uint16_t size;
        bool is_known;
    } * of_hash;
};

/* Free them even after a failure. */
int audit_passwords_read(struct audit_passwords *passwords, const struct audit_table *table,
                         const char *pot);
void audit_passwords_free(struct audit_passwords *passwords);

/* An unknown half of an LM password is written as ???????. */
struct audit_password {
    int parts, known_parts;
    size_t size;
    char text[2 * AUDIT_MAX_PASSWORD_BYTES];
};

void audit_password_of(const struct audit_passwords *passwords, uint32_t account,
                       struct audit_password *password);

#endif
