/* The descrypt format: two characters of salt and eleven of hash, at six bits each. */
#include "formats/des/cipher.h"
#include "formats/des/searchers.h"

#include <string.h>

enum { LENGTH = 13 };

static const char alphabet[] = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

static bool claims(const char *text)
{
    return strspn(text, alphabet) == LENGTH && !text[LENGTH];
}

static unsigned value_of(char digit)
{
    return strchr(alphabet, digit) - alphabet;
}

static int parse(const char *text, struct audit_hash parts[2])
{
    size_t length = strspn(text, alphabet);
    if (text[length])
        return audit_fail(EINVAL,
                          "character %zu of the descrypt hash is not a letter, a digit, '.' or '/'",
                          length + 1);
    if (length != LENGTH)
        return audit_fail(EINVAL, "a descrypt hash has %d characters, not %zu", LENGTH, length);
    /* The last character holds four bits of the hash, and two zeros. */
    unsigned last = value_of(text[LENGTH - 1]);
    if (last & 3)
        return audit_fail(EINVAL, "no descrypt hash ends in '%c'", text[LENGTH - 1]);

    parts->salt_size = DES_SALT_SIZE;
    parts->digest_size = DES_DIGEST;
    for (int i = 0; i < DES_SALT_SIZE; i++)
        parts->salt[i] = value_of(text[i]);
    uint64_t block = 0;
    for (int i = DES_SALT_SIZE; i < LENGTH - 1; i++)
        block = block << 6 | value_of(text[i]);
    audit_des_store(parts->digest, block << 4 | last >> 2);
    return 1;
}

static void print(const struct audit_hash *hash, char text[AUDIT_MAX_HASH_TEXT])
{
    for (int i = 0; i < DES_SALT_SIZE; i++)
        text[i] = alphabet[hash->salt[i]];
    uint64_t block = audit_des_load(hash->digest);
    for (int i = DES_SALT_SIZE; i < LENGTH; i++, block <<= 6)
        text[i] = alphabet[block >> 58];
    text[LENGTH] = 0;
}

static int compute(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    return audit_des_compute(&audit_des_crypt, hash, units, length);
}

static const struct audit_known_answer known[] = {
    {"abxxB7HlIeckU", "a"}, {"ab86c4j7Rz9To", "b7"},
    {"..X8NBuQ4l6uQ", ""},  {"zzuoddGnj/xaQ", "Eight ch"},
    {NULL, NULL},
};

const struct audit_format audit_descrypt = {
    .name = "descrypt",
    .description = "traditional Unix crypt: 25 encryptions with a salted DES",
    .text = AUDIT_BYTES,
    .max_length = 8,
    .cuts = true,
    .unit_mask = 0x7f,
    .claims = claims,
    .parse = parse,
    .print = print,
    .compute = compute,
    .known = known,
    .benchmark = "Lu0123456789A",
    .cpu = &audit_descrypt_cpu,
    .device = &audit_descrypt_device,
};
