/* Reads hash files: bare hashes, login:hash, passwd and shadow lines, and pwdump lines. */
#ifndef AUDIT_HASHES_LOAD_H
#define AUDIT_HASHES_LOAD_H

#include "formats/registry.h"
#include "hashes/table.h"

/* What Windows stores in place of an LM hash. */
#define AUDIT_NO_LM "aad3b435b51404eeaad3b435b51404ee"

/* Why an account has no hash to search. */
enum audit_lack { AUDIT_LOCKED, AUDIT_SHADOWED, AUDIT_UNREADABLE, AUDIT_LACKS };

/* Fill in the first part, and zero the rest. */
struct audit_hashes {
    const struct audit_format *wanted; /* NULL: all */
    const char *encoding;              /* of files with no byte-order mark; may be NULL */
    bool loads_all;                    /* every account; `wanted` then only says what bare hex is */
    bool keeps_lines;                  /* for audit_account_rest() */

    struct audit_table tables[AUDIT_FORMAT_COUNT]; /* as in audit_formats */
    struct audit_table unprotected;                /* accounts with no password at all */
    struct audit_table lacking[AUDIT_LACKS];       /* if it loads all; the rest is the reason */
    struct audit_table *first;                     /* that of the first hash loaded, if any */
    uint64_t met[AUDIT_FORMAT_COUNT];              /* hashes, loaded or not */
    uint64_t refused, locked;
    uint64_t bare_hex, bare_halves; /* of 32 and of 16 digits, whose format is a guess */
    uint32_t line_count;            /* without blank lines and comments */
    bool differs_from_version_1;    /* whose reader refused or misread one of these lines */
};

/* Warns of each line that it refuses, and loads the others. */
int audit_hashes_load(struct audit_hashes *hashes, const char *const *paths, size_t count);
void audit_hashes_free(struct audit_hashes *hashes);

/* The guesses that were made, as sentences: up to two, and then NULL. */
void audit_hashes_guesses(const struct audit_hashes *hashes, const char *guesses[3]);

/* Says what was guessed or left out. Fails if there is no hash to work on. */
int audit_hashes_explain(const struct audit_hashes *hashes);

/* Whether this is the hash of the empty password. Never says so of a slow format's. */
bool audit_hash_is_empty(const struct audit_format *format, const struct audit_hash *hash);

#endif
