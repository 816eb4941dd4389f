/* Reads hash files: bare hashes, login:hash, passwd and shadow lines, and pwdump lines. */
#ifndef AUDIT_HASHES_LOAD_H
#define AUDIT_HASHES_LOAD_H

#include "formats/registry.h"
#include "hashes/table.h"

/* Fill in the first part, and zero the rest. */
struct audit_hashes {
    const struct audit_format *wanted; /* NULL: any */
    const char *encoding;              /* of files with no byte-order mark; may be NULL */
    bool loads_all;                    /* even so; `wanted` then only says what bare hex is */
    bool keeps_lines;                  /* for audit_account_rest() */

    struct audit_table tables[AUDIT_FORMAT_COUNT]; /* as in audit_formats */
    struct audit_table unprotected;                /* accounts with no password at all */
    struct audit_table *chosen;                    /* the wanted format's, or the first met */
    uint64_t met[AUDIT_FORMAT_COUNT];              /* hashes, loaded or not */
    uint64_t refused, locked, bare_hex;
};

/* Warns of each line that it refuses, and loads the others. */
int audit_hashes_load(struct audit_hashes *hashes, const char *const *paths, size_t count);
void audit_hashes_free(struct audit_hashes *hashes);

/* Says which format was chosen, if there was a choice. Fails if there is no hash to work on. */
int audit_hashes_explain(const struct audit_hashes *hashes);

/* Whether this is the hash of the empty password. Never says so of a slow format's. */
bool audit_hash_is_empty(const struct audit_format *format, const struct audit_hash *hash);

#endif
