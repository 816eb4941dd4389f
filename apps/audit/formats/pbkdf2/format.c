/* The PBKDF2-HMAC-SHA512 format: its hash lines and known answers. */
#include "formats/common/hex.h"
#include "formats/kdf/fields.h"
#include "formats/pbkdf2/pbkdf2.h"

#include <stdio.h>

enum { MIN_KEY = 8, SHA512_BYTES = 64 };

/* Each tag is followed by the rounds, the salt and the key. The pot file has the first. */
static const struct spelling {
    const char *tag, *separator;
    bool first_block_only; /* John keeps 64 of the 128 bytes that macOS stores */
} spellings[] = {
    {"$pbkdf2-hmac-sha512$", ".", false},
    {"$ml$", "$", true},
    {"grub.pbkdf2.sha512.", ".", false},
};

static const struct spelling *read_tag(const char **text)
{
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        if (audit_field_skip(text, spellings[i].tag))
            return &spellings[i];
    return NULL;
}

static bool claims(const char *text)
{
    return read_tag(&text);
}

static int parse(const char *text, struct audit_hash parts[2])
{
    static const struct audit_field key_field = {"the key (the hash after the salt)", '\0', MIN_KEY,
                                                 AUDIT_MAX_DIGEST};
    const struct spelling *spelling = read_tag(&text);
    if (!spelling)
        return audit_fail(EINVAL, "a PBKDF2-HMAC-SHA512 hash starts with %s, %s or %s",
                          spellings[0].tag, spellings[1].tag, spellings[2].tag);
    struct pbkdf2_salt salt = {0};
    if (audit_field_number(&text, "the round count", 1, UINT32_MAX, &salt.rounds) < 0)
        return -EINVAL;
    if (!audit_field_skip(&text, spelling->separator))
        return audit_fail(EINVAL, "no '%s' follows the round count", spelling->separator);

    struct audit_field salt_field = {"the salt", *spelling->separator, 0, PBKDF2_MAX_SALT};
    int salt_size = audit_field_hex(&text, salt_field, salt.bytes);
    if (salt_size < 0)
        return salt_size;
    audit_field_skip(&text, spelling->separator);
    int key_size = audit_field_hex(&text, key_field, parts->digest);
    if (key_size < 0)
        return key_size;
    if (spelling->first_block_only && key_size > SHA512_BYTES)
        key_size = SHA512_BYTES;

    salt.size = salt_size;
    parts->digest_size = salt.key_size = key_size;
    parts->salt_size = offsetof(struct pbkdf2_salt, bytes) + salt_size;
    memcpy(parts->salt, &salt, parts->salt_size);
    return 1;
}

static void print(const struct audit_hash *hash, char text[AUDIT_MAX_HASH_TEXT])
{
    struct pbkdf2_salt salt = pbkdf2_unpack(hash->salt, hash->salt_size);
    text += sprintf(text, "%s%u.", spellings[0].tag, salt.rounds);
    text = audit_hex_encode(text, salt.bytes, salt.size);
    *text++ = '.';
    audit_hex_encode(text, hash->digest, hash->digest_size);
}

static int compute(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    struct pbkdf2_salt salt = pbkdf2_unpack(hash->salt, hash->salt_size);
    struct audit_password password;
    audit_password_from_units(&password, units, length);
    audit_pbkdf2_derive(&salt, &password, hash->digest);
    return 0;
}

static const struct audit_known_answer known[] = {
    {"$pbkdf2-hmac-sha512$10.7365612073616c74."
     "9c6ed0d4451e25e469ffaa992e510957ef90255817ef8d030a08a9d2ce92aed2fd4dc67df1fa1e76413e65b801e4a"
     "540be156245aa7afc90bcc86ba38085d92a",
     "lullaby"},
    {"$pbkdf2-hmac-sha512$1.726f636b2073616c74.25a231a3d2b6acc95397071288a70046", ""},
    {NULL, NULL},
};

const struct audit_format audit_pbkdf2 = {
    .name = "PBKDF2-HMAC-SHA512",
    .description = "PBKDF2 with HMAC-SHA512, as in GRUB 2 and macOS",
    .text = AUDIT_BYTES,
    .max_length = AUDIT_MAX_LENGTH,
    .unit_mask = 0xff,
    .slow = true,
    .joins = true,
    .claims = claims,
    .parse = parse,
    .print = print,
    .compute = compute,
    .known = known,
    .benchmark = "$pbkdf2-hmac-sha512$1000.62656e63686d61726b."
                 "570d7ccf616a1edb6ffb404f40a40823f8ba369ff281277fa256197d516ae67a59404601f2f74ad53"
                 "00c94526c10db7e21d252bc6f269914fbfb7219b3c2b100",
    .cpu = &audit_pbkdf2_cpu,
    .device = &audit_pbkdf2_device,
};
