/* The crypt format: every hash that the system's libcrypt knows, but for descrypt. */
#include "formats/crypt/crypt.h"
#include "support/array.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum { DES_SALT = 2, DES_BLOCK = 11, BSDI_SIZE = 20 };

/* A hash that was cut short would match nothing, and so pass for a strong one. A method that is
 * not here is checked at its first hash. A call cannot be stopped, so no cost may be above
 * `most_cost`, at which one takes a minute or two. */
static const struct method {
    const char *start, *name;
    size_t digest_size;
    size_t salt_size;       /* 0: up to the last $ */
    const char *cost_after; /* the first of these comes just before the cost */
    unsigned long most_cost;
} methods[] = {
    {"$y$", "yescrypt", 43, 0, NULL, 0},
    {"$gy$", "gost-yescrypt", 43, 0, NULL, 0},
    {"$7$", "scrypt", 43, 0, NULL, 0},
    {"$2", "bcrypt", 31, 29, "$", 20},
    {"$6$", "sha512crypt", 86, 0, "rounds=", 100000000},
    {"$5$", "sha256crypt", 43, 0, "rounds=", 100000000},
    {"$sha1$", "sha1crypt", 28, 0, "$", 100000000},
    {"$md5", "SunMD5", 22, 0, "rounds=", 50000000},
    {"$1$", "md5crypt", 22, 0, NULL, 0},
    {"$3$", "FreeBSD NT", 32, 0, NULL, 0},
    {"_", "bsdicrypt", DES_BLOCK, BSDI_SIZE - DES_BLOCK, NULL, 0},
};

static bool is_bigcrypt(const char *text)
{
    size_t size = strspn(text, DIGITS);
    return !text[size] && size > DES_SALT + DES_BLOCK && size % DES_BLOCK == DES_SALT &&
           size > strspn(text, "0123456789abcdefABCDEF");
}

static bool claims(const char *text)
{
    return *text == '$' || (*text == '_' && strlen(text) == BSDI_SIZE) || is_bigcrypt(text);
}

static const struct method *method_of(const char *text)
{
    for (size_t i = 0; i < AUDIT_COUNT(methods); i++)
        if (!strncmp(text, methods[i].start, strlen(methods[i].start)))
            return &methods[i];
    return NULL;
}

static int check_method(const struct method *method, const char *text, const char *digest)
{
    if (strlen(digest) != method->digest_size || digest[strspn(digest, DIGITS)])
        return audit_fail(EINVAL,
                          "this %s hash is cut short or damaged: %zu letters, digits, '.' or '/' "
                          "must follow its salt",
                          method->name, method->digest_size);
    const char *cost = method->cost_after ? strstr(text + 1, method->cost_after) : NULL;
    if (cost && strtoul(cost + strlen(method->cost_after), NULL, 10) > method->most_cost)
        return audit_fail(EINVAL, "the cost of this %s hash is above the limit of %lu",
                          method->name, method->most_cost);
    return 0;
}

static int parse(const char *text, struct audit_hash parts[2])
{
    if (!claims(text))
        return audit_fail(EINVAL, "a crypt hash starts with its method, as in $6$");
    int status = audit_libcrypt_check(text);
    if (status)
        return status;
    const struct method *method = method_of(text);
    const char *digest = *text == '$' ? strrchr(text, '$') + 1 : text + DES_SALT;
    if (method && method->salt_size)
        digest = text + strnlen(text, method->salt_size);
    if (method && (status = check_method(method, text, digest)))
        return status;
    size_t salt_size = (size_t)(digest - text), digest_size = strlen(digest);
    if (!digest_size || salt_size > AUDIT_MAX_SALT || digest_size > AUDIT_MAX_DIGEST)
        return audit_fail(EINVAL, "a crypt hash has up to %d characters of salt, then 1 to %d",
                          AUDIT_MAX_SALT, AUDIT_MAX_DIGEST);
    parts->salt_size = (uint32_t)salt_size;
    parts->digest_size = (uint32_t)digest_size;
    memcpy(parts->salt, text, salt_size);
    memcpy(parts->digest, digest, digest_size);
    return 1;
}

static void print(const struct audit_hash *hash, char text[AUDIT_MAX_HASH_TEXT])
{
    text = mempcpy(text, hash->salt, hash->salt_size);
    *(char *)mempcpy(text, hash->digest, hash->digest_size) = 0;
}

static int compute(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    struct audit_targets targets = {hash->salt, .salt_size = hash->salt_size,
                                    .digest_size = hash->digest_size};
    struct audit_password password;
    struct crypt_data *data;
    int status = audit_libcrypt_open(&data);
    if (status)
        return status;
    audit_password_from_units(&password, units, length);
    status = audit_libcrypt_hash(data, &targets, &password, hash->digest);
    free(data);
    return status;
}

/* Of a method that every libcrypt for Linux has. */
static const struct audit_known_answer known[] = {
    {"$5$rounds=1000$seasalt$QEl6MciHMVFBP3/CksQcAygR4R6TaeFjlnPX7S5ui1.", "lullaby"},
    {NULL, NULL},
};

const struct audit_format audit_crypt = {
    .name = "crypt",
    .description =
        "the system's libcrypt, on the CPU: yescrypt, SHA and MD5 crypts, bcrypt and more",
    .text = AUDIT_BYTES,
    .max_length = AUDIT_MAX_LENGTH,
    .unit_mask = 0xff,
    .slow = true,
    .claims = claims,
    .parse = parse,
    .print = print,
    .compute = compute,
    .known = known,
    .benchmark =
        "$6$benchmark$"
        "vuoOOLmp23WsLlgUPFMl8aYK9V4W3Ir9/aRjmtw/PJolPivW12DYd1CnbJ3FZUzuzfloc8/HE/Xrj1dN/saR9.",
    .cpu = &audit_crypt_cpu,
};
