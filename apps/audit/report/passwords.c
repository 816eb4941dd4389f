/* The passwords that a pot file has for a table's accounts. */
#include "report/passwords.h"

#include "hashes/pot.h"

#include <stdlib.h>
#include <string.h>

#define UNKNOWN_HALF "???????"

static int keep(void *context, uint32_t hash, const char *password, size_t size)
{
    struct audit_passwords *self = context;
    self->of_hash[hash].is_known = true;
    self->of_hash[hash].size = (uint16_t)size;
    return audit_arena_add(&self->text, password, size, &self->of_hash[hash].offset);
}

int audit_passwords_read(struct audit_passwords *self, const struct audit_table *table,
                         const char *pot)
{
    *self = (struct audit_passwords){.table = table};
    self->of_hash = calloc((size_t)table->hash_count + 1, sizeof *self->of_hash);
    return self->of_hash ? audit_pot_read(pot, table, keep, self) : audit_no_memory();
}

void audit_passwords_free(struct audit_passwords *self)
{
    free(self->text.bytes);
    free(self->of_hash);
}

void audit_password_of(const struct audit_passwords *self, uint32_t account,
                       struct audit_password *password)
{
    const uint32_t *hashes = self->table->accounts[account].hashes;
    char *end = password->text;
    password->known_parts = 0;
    for (password->parts = 0; password->parts < 2; password->parts++) {
        uint32_t hash = hashes[password->parts];
        if (hash == AUDIT_NO_HASH)
            break;
        password->known_parts += self->of_hash[hash].is_known;
        if (self->of_hash[hash].is_known)
            end = mempcpy(end, self->text.bytes + self->of_hash[hash].offset,
                          self->of_hash[hash].size);
        else
            end = stpcpy(end, UNKNOWN_HALF);
    }
    password->size = (size_t)(end - password->text);
}
