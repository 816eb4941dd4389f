/* The NT format: its text, and its known answers. */
#include "formats/common/hex.h"
#include "formats/nt/nt.h"

#include <string.h>
#include <strings.h>

#define TAG "$NT$"

enum { TAG_LENGTH = sizeof TAG - 1, DIGITS = 2 * NT_DIGEST };

static bool has_tag(const char *text)
{
    return !strncasecmp(text, TAG, TAG_LENGTH);
}

static bool claims(const char *text)
{
    return has_tag(text) || (audit_hex_span(text) == DIGITS && !text[DIGITS]);
}

static int parse(const char *text, struct audit_hash parts[2])
{
    if (has_tag(text))
        text += TAG_LENGTH;
    size_t digits = audit_hex_span(text);
    if (text[digits])
        return audit_fail(EINVAL, "character %zu of the NT hash is not a hexadecimal digit",
                          digits + 1);
    if (digits != DIGITS)
        return audit_fail(EINVAL, "an NT hash has %d hexadecimal digits, not %zu", DIGITS, digits);
    parts[0].salt_size = 0;
    parts[0].digest_size = NT_DIGEST;
    audit_hex_decode(text, parts[0].digest, NT_DIGEST);
    return 1;
}

static void print(const struct audit_hash *hash, char text[AUDIT_MAX_HASH_TEXT])
{
    audit_hex_encode(stpcpy(text, TAG), hash->digest, NT_DIGEST);
}

static int compute(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    if (length > AUDIT_MAX_LENGTH)
        return audit_fail(EINVAL, "an NT password has at most %d characters", AUDIT_MAX_LENGTH);
    audit_nt_digest(units, length, hash->digest);
    return 0;
}

static const struct audit_known_answer known[] = {
    {TAG "31d6cfe0d16ae931b73c59d7e0c089c0", ""},
    {TAG "546eb10ca558a01011f8e9b3fac2ed74", "a1"},
    {TAG "8846f7eaee8fb117ad06bdd830b7586c", "password"},
    {TAG "7933accc14269a4b920e91811ffc0d8e", "möller"},
    {NULL, NULL},
};

const struct audit_format audit_nt = {
    .name = "NT",
    .description = "Windows: MD4 of the password in UTF-16",
    .text = AUDIT_UTF16,
    .max_length = AUDIT_MAX_LENGTH,
    .unit_mask = 0xffff,
    .claims = claims,
    .parse = parse,
    .print = print,
    .compute = compute,
    .known = known,
    .benchmark = TAG "0123456789abcdeffedcba9876543210",
    .cpu = &audit_nt_cpu,
    .device = &audit_nt_device,
};
