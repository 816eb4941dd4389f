/* The accounts of one format, and their distinct hashes in order of salt and digest. */
#ifndef AUDIT_HASHES_TABLE_H
#define AUDIT_HASHES_TABLE_H

#include "formats/format.h"
#include "support/array.h"

#define AUDIT_NO_HASH UINT32_MAX

struct audit_salt {
    struct audit_targets targets;
    uint32_t first; /* the number of its first hash */
};

struct audit_account {
    uint32_t login;     /* in the table's text; the rest of the line follows its NUL */
    uint32_t line;      /* counted through all files; the two hashes of a pwdump line share it */
    uint32_t hashes[2]; /* AUDIT_NO_HASH for a part that it lacks */
};

/* Start with `format` and zeros; add accounts; then finish it. */
struct audit_table {
    const struct audit_format *format;
    struct audit_arena text;
    struct audit_account *accounts;
    struct audit_salt *salts;
    uint32_t account_count, salt_count, hash_count;
    uint64_t checksum; /* of the distinct hashes */
    struct audit_arena bytes;
    size_t account_capacity, salt_capacity;
};

/* An account with no parts has no password at all. */
int audit_table_add(struct audit_table *table, uint32_t line, const char *login, const char *rest,
                    const struct audit_hash *parts, int part_count);
int audit_table_finish(struct audit_table *table);
void audit_table_free(struct audit_table *table);

/* Returns the hash's number, or AUDIT_NO_HASH. */
uint32_t audit_table_find(const struct audit_table *table, const struct audit_hash *hash);
uint32_t audit_table_salt_of(const struct audit_table *table, uint32_t number);
void audit_table_hash(const struct audit_table *table, uint32_t number, struct audit_hash *hash);
void audit_table_print(const struct audit_table *table, uint32_t number,
                       char text[AUDIT_MAX_HASH_TEXT]);

/* The login of a bare hash is "?". */
const char *audit_account_login(const struct audit_table *table, uint32_t account);
const char *audit_account_rest(const struct audit_table *table, uint32_t account);

/* Fills in all but the digest. */
void audit_hash_with_salt(const struct audit_targets *targets, struct audit_hash *hash);

#endif
