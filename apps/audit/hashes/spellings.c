/* How applications spell the hashes of the auditor's formats. */
#include "hashes/spellings.h"

#include "formats/common/hex.h"
#include "formats/kdf/fields.h"
#include "formats/pbkdf2/pbkdf2.h"
#include "support/array.h"

#include <stdio.h>
#include <string.h>

#define HASHCAT_PBKDF2 "sha512:"

enum { HEX_HASH = 32 };

/* What stands before a hash that is otherwise as its format has it. */
static const struct {
    const char *label;
    const char *tag; /* the format's own, which the hash then lacks */
} labels[] = {
    /* LDAP, Dovecot and Spring */
    {"{ARGON2}", ""},
    {"{ARGON2I}", ""},
    {"{ARGON2ID}", ""},
    {"{CRYPT}", ""},
    {"{DES-CRYPT}", ""},
    {"{MD5-CRYPT}", ""},
    {"{SHA256-CRYPT}", ""},
    {"{SHA512-CRYPT}", ""},
    {"{BLF-CRYPT}", ""},
    {"{BCRYPT}", ""},
    {"{MD5}$1$", "$1$"},
    {"{NTLM}", "$NT$"},
    {"{LANMAN}", "$LM$"},
    /* Django. Its bcrypt_sha256 hashes the password first, and is not bcrypt. */
    {"argon2$", "$"},
    {"bcrypt$", ""},
    {"crypt$$", ""},
};

/* PBKDF2-HMAC-SHA512 with its key in base64. */
static const struct kdf_spelling {
    const char *tag, *separator;
    bool has_plain_salt;
} kdf_spellings[] = {
    {"$pbkdf2-sha512$", "$", false}, /* passlib */
    {"{PBKDF2-SHA512}", "$", false}, /* LDAP */
    {HASHCAT_PBKDF2, ":", false},
    {"pbkdf2_sha512$", "$", true}, /* Django */
};

const char *audit_spelling_end(const char *text)
{
    const char *at = text, *colon = strchrnul(text, ':');
    if (!audit_field_skip(&at, HASHCAT_PBKDF2))
        return colon;
    size_t digits = strspn(at, "0123456789");
    const char *key = digits && at[digits] == ':' ? strchr(at + digits + 1, ':') : NULL;
    if (!key++)
        return colon;
    size_t size = strcspn(key, ":");
    bool is_pwdump = size == HEX_HASH && audit_hex_span(key) == size; /* of a user named sha512 */
    return is_pwdump ? colon : key + size;
}

static int read_plain(const char **text, struct audit_field field, uint8_t *bytes)
{
    const char *start = *text;
    *text = strchrnul(start, field.end);
    size_t size = (size_t)(*text - start);
    if (size > field.most)
        return audit_fail(EINVAL, "%s has more than %u bytes", field.name, field.most);
    memcpy(bytes, start, size);
    return (int)size;
}

/* Adds a field to the text at `*end`, in hex and after a dot. */
static int add_field(const char **text, struct audit_field field, bool is_plain, char **end)
{
    uint8_t bytes[PBKDF2_MAX_SALT + AUDIT_MAX_DIGEST];
    int size = (is_plain ? read_plain : audit_field_base64)(text, field, bytes);
    if (size < 0)
        return size;
    *end = audit_hex_encode(stpcpy(*end, "."), bytes, (size_t)size);
    *text += **text != 0;
    return 0;
}

static int respell_kdf(const struct kdf_spelling *spelling, const char *text, char *room)
{
    struct audit_field salt = {"the salt", *spelling->separator, 0, PBKDF2_MAX_SALT};
    struct audit_field key = {"the key (the hash after the salt)", 0, 1, AUDIT_MAX_DIGEST};
    uint32_t rounds;
    int status = audit_field_number(&text, "the round count", 1, UINT32_MAX, &rounds);
    if (status)
        return status;
    if (!audit_field_skip(&text, spelling->separator))
        return audit_fail(EINVAL, "no '%s' follows the round count", spelling->separator);
    room += sprintf(room, "$pbkdf2-hmac-sha512$%u", rounds);
    status = add_field(&text, salt, spelling->has_plain_salt, &room);
    return status ? status : add_field(&text, key, false, &room);
}

int audit_respell(const char **text, char room[AUDIT_MAX_HASH_TEXT])
{
    const char *rest = *text;
    for (size_t i = 0; i < AUDIT_COUNT(kdf_spellings); i++)
        if (audit_field_skip(&rest, kdf_spellings[i].tag)) {
            *text = room;
            return respell_kdf(&kdf_spellings[i], rest, room);
        }
    const char *tag = audit_hex_span(rest) == HEX_HASH / 2 && !rest[HEX_HASH / 2] ? "$LM$" : NULL;
    for (size_t i = 0; i < AUDIT_COUNT(labels) && !tag; i++)
        if (audit_field_skip(&rest, labels[i].label))
            tag = labels[i].tag;
    if (!tag)
        return 0;
    *text = room;
    if (snprintf(room, AUDIT_MAX_HASH_TEXT, "%s%s", tag, rest) >= AUDIT_MAX_HASH_TEXT)
        return audit_fail(EINVAL, "the hash has more than %d characters", AUDIT_MAX_HASH_TEXT - 1);
    return 0;
}
