/* The LM format: two halves, each the hash of seven characters. */
#include "formats/common/hex.h"
#include "formats/des/cipher.h"
#include "formats/des/searchers.h"

#include <string.h>
#include <strings.h>

#define TAG "$LM$"
#define EMPTY_HALF "aad3b435b51404ee"

enum { TAG_LENGTH = sizeof TAG - 1, HALF = 2 * DES_DIGEST, WHOLE = 2 * HALF };

static bool has_tag(const char *text)
{
    return !strncasecmp(text, TAG, TAG_LENGTH);
}

static bool claims(const char *text)
{
    return has_tag(text) || (audit_hex_span(text) == WHOLE && !text[WHOLE]);
}

static int parse(const char *text, struct audit_hash parts[2])
{
    bool tagged = has_tag(text);
    if (tagged)
        text += TAG_LENGTH;
    size_t digits = audit_hex_span(text);
    if (text[digits])
        return audit_fail(EINVAL, "character %zu of the LM hash is not a hexadecimal digit",
                          digits + 1);
    if (digits != WHOLE && !(tagged && digits == HALF))
        return audit_fail(EINVAL, "an LM hash has %d hexadecimal digits, or %d after %s, not %zu",
                          WHOLE, HALF, TAG, digits);
    int count = digits == WHOLE && strcasecmp(text + HALF, EMPTY_HALF) != 0 ? 2 : 1;
    for (int i = 0; i < count; i++) {
        parts[i].salt_size = 0;
        parts[i].digest_size = DES_DIGEST;
        audit_hex_decode(text + i * HALF, parts[i].digest, DES_DIGEST);
    }
    return count;
}

static void print(const struct audit_hash *hash, char text[AUDIT_MAX_HASH_TEXT])
{
    audit_hex_encode(stpcpy(text, TAG), hash->digest, DES_DIGEST);
}

static int compute(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    return audit_des_compute(&audit_des_lm, hash, units, length);
}

static const struct audit_known_answer known[] = {
    {TAG EMPTY_HALF, ""},
    {TAG "e52cac67419a9a22", "PASSWOR"},
    {TAG "4a3b108f3fa6cb6d", "D"},
    {NULL, NULL},
};

const struct audit_format audit_lm = {
    .name = "LM",
    .description = "LAN Manager: DES of each half of the password, in upper case",
    .text = AUDIT_OEM,
    .max_length = 7,
    .cuts = true,
    .unit_mask = 0xff,
    .claims = claims,
    .parse = parse,
    .print = print,
    .compute = compute,
    .known = known,
    .benchmark = TAG "0123456789abcdef",
    .cpu = &audit_lm_cpu,
    .device = &audit_lm_device,
};
