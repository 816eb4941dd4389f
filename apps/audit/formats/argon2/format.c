/* The Argon2 format: its hash lines, $argon2id$v=19$m=65536,t=3,p=4$SALT$TAG, and known answers. */
#include "formats/argon2/argon2.h"
#include "formats/argon2/pool.h"
#include "formats/kdf/fields.h"

#include <stdio.h>

enum { MIN_SALT = 8, MIN_TAG = 4, MAX_LANES = (1 << 24) - 1, MIN_LANE_KIB = 8 };

static const char *const types[] = {[ARGON2_D] = "d$", [ARGON2_I] = "i$", [ARGON2_ID] = "id$"};

static bool claims(const char *text)
{
    return audit_field_skip(&text, "$argon2");
}

static int read_type(const char **text, struct argon2_costs *costs)
{
    if (audit_field_skip(text, "$argon2"))
        for (costs->type = ARGON2_D; costs->type <= ARGON2_ID; costs->type++)
            if (audit_field_skip(text, types[costs->type]))
                return 0;
    return audit_fail(EINVAL, "an Argon2 hash starts with $argon2d$, $argon2i$ or $argon2id$");
}

static int read_version(const char **text, struct argon2_salt *salt)
{
    uint32_t *version = &salt->costs.version;
    *version = ARGON2_OLD_VERSION;
    salt->states_version = audit_field_skip(text, "v=");
    if (!salt->states_version)
        return 0;
    if (audit_field_number(text, "the version", 0, UINT32_MAX, version) < 0 ||
        (*version != ARGON2_OLD_VERSION && *version != ARGON2_NEW_VERSION))
        return audit_fail(EINVAL, "the version must be v=16 or v=19");
    return audit_field_skip(text, "$") ? 0 : audit_fail(EINVAL, "no $ follows the version");
}

static int read_cost(const char **text, const char *name, uint32_t most, uint32_t *cost)
{
    if (*cost)
        return audit_fail(EINVAL, "%s is given twice", name);
    return audit_field_number(text, name, 1, most, cost);
}

/* In any order, since not every library writes m, t, p. */
static int read_costs(const char **text, struct argon2_costs *costs)
{
    int status;
    do {
        if (audit_field_skip(text, "m="))
            status = read_cost(text, "the memory cost m", UINT32_MAX, &costs->memory_kib);
        else if (audit_field_skip(text, "t="))
            status = read_cost(text, "the time cost t", UINT32_MAX, &costs->passes);
        else if (audit_field_skip(text, "p="))
            status = read_cost(text, "the lane count p", MAX_LANES, &costs->lanes);
        else if (audit_field_skip(text, "keyid=") || audit_field_skip(text, "data="))
            status = audit_fail(EINVAL, "hashes with keyid= or data= are not supported");
        else
            status = audit_fail(EINVAL, "the costs must read m=KIB,t=PASSES,p=LANES");
    } while (status == 0 && audit_field_skip(text, ","));
    if (status < 0)
        return status;

    if (**text && !audit_field_skip(text, "$"))
        return audit_fail(EINVAL, "the costs must be whole numbers, with a $ after the last");
    if (!costs->memory_kib || !costs->passes || !costs->lanes)
        return audit_fail(EINVAL, "the cost %s is missing",
                          !costs->memory_kib ? "m"
                          : !costs->passes   ? "t"
                                             : "p");
    if (costs->memory_kib < MIN_LANE_KIB * costs->lanes)
        return audit_fail(EINVAL, "the memory cost m must be at least %u for p=%u",
                          MIN_LANE_KIB * costs->lanes, costs->lanes);
    return 0;
}

static int parse(const char *text, struct audit_hash parts[2])
{
    static const struct audit_field salt_field = {"the salt", '$', MIN_SALT, ARGON2_MAX_SALT};
    static const struct audit_field tag_field = {"the tag (the hash after the salt)", '\0', MIN_TAG,
                                                 AUDIT_MAX_DIGEST};
    struct argon2_salt salt = {0};
    if (read_type(&text, &salt.costs) < 0 || read_version(&text, &salt) < 0 ||
        read_costs(&text, &salt.costs) < 0)
        return -EINVAL;
    int salt_size = audit_field_base64(&text, salt_field, salt.bytes);
    if (salt_size < 0)
        return salt_size;
    audit_field_skip(&text, "$");
    int tag_size = audit_field_base64(&text, tag_field, parts->digest);
    if (tag_size < 0)
        return tag_size;

    salt.size = salt_size;
    parts->digest_size = salt.costs.tag_size = tag_size;
    parts->salt_size = offsetof(struct argon2_salt, bytes) + salt_size;
    memcpy(parts->salt, &salt, parts->salt_size);
    return 1;
}

static void print(const struct audit_hash *hash, char text[AUDIT_MAX_HASH_TEXT])
{
    struct argon2_salt salt = argon2_unpack(hash->salt, hash->salt_size);
    text += sprintf(text, "$argon2%s", types[salt.costs.type]);
    if (salt.states_version)
        text += sprintf(text, "v=%u$", salt.costs.version);
    text += sprintf(text, "m=%u,t=%u,p=%u$", salt.costs.memory_kib, salt.costs.passes,
                    salt.costs.lanes);
    text = audit_put_base64(text, salt.bytes, salt.size);
    *text++ = '$';
    audit_put_base64(text, hash->digest, hash->digest_size);
}

static int compute(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    struct argon2_salt salt = argon2_unpack(hash->salt, hash->salt_size);
    struct audit_password password;
    struct audit_area *area;
    int status = audit_pool_take(argon2_memory_bytes(salt.costs), &area);
    if (status < 0)
        return status;
    audit_password_from_units(&password, units, length);
    status = audit_argon2_derive(&salt, &password, 1, area->words, &hash->digest, NULL);
    audit_pool_return(area);
    return status;
}

static const struct audit_known_answer known[] = {
    {"$argon2id$v=19$m=8,t=1,p=1$c2FsdHNhbHQ$NirnWZ0+yQg", "x"},
    {"$argon2d$v=19$m=37,t=2,p=3$c2VhIHNhbHQ$WBMusi4/8cHJY81blykLVg", "lullaby"},
    {"$argon2i$m=16,t=2,p=2$cm9jayBzYWx0$ZxfTy+OXMwGYZnn9kcLPuoyBtpE", ""},
    {NULL, NULL},
};

const struct audit_format audit_argon2 = {
    .name = "Argon2",
    .description = "Argon2d, Argon2i and Argon2id",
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
    .benchmark = "$argon2id$v=19$m=16384,t=3,p=1$YmVuY2htYXJr$4q0khF70oCrFXO/IgI6T/A",
    .cpu = &audit_argon2_cpu,
    .device = &audit_argon2_device,
};
