/* The LM and descrypt formats, against OpenSSL's DES and libcrypt. */
#include "planted.h"
#include "unit.h"

#include <crypt.h>
#include <stdlib.h>

/* The EVP interface has DES only through a provider that may not be installed. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/des.h>

static const char salt_digits[] =
    "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

static int openssl_lm(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < 7; i++)
        bits = bits << 8 | (i < length ? units[i] : 0);
    DES_cblock key, text = {'K', 'G', 'S', '!', '@', '#', '$', '%'};
    for (int i = 0; i < 8; i++)
        key[i] = bits >> (49 - 7 * i) << 1;
    DES_key_schedule schedule;
    DES_set_key_unchecked(&key, &schedule);
    DES_ecb_encrypt(&text, (DES_cblock *)hash->digest, &schedule, DES_ENCRYPT);
    return 0;
}

static const char *libcrypt_text(const struct audit_hash *hash, const uint16_t *units,
                                 uint32_t length)
{
    char password[9] = {0}, salt[3] = {salt_digits[hash->salt[0]], salt_digits[hash->salt[1]]};
    for (uint32_t i = 0; i < length; i++)
        password[i] = (char)units[i];
    return crypt(password, salt);
}

static int libcrypt_des(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    struct audit_hash parts[2];
    int status = audit_descrypt.parse(libcrypt_text(hash, units, length), parts);
    *hash = parts[0];
    return status;
}

static const struct planted lm = {
    .format = &audit_lm,
    .hash = "$LM$aad3b435b51404ee",
    .candidates = 45000,
    .decoys = 5000,
    .batch_items = 1500,
    .oracle = openssl_lm,
};

static const struct planted descrypt = {
    .format = &audit_descrypt,
    .hash = "q5xxB7HlIeckU",
    .candidates = 2500,
    .decoys = 300,
    .oracle = libcrypt_des,
};

TEST(both_know_their_answers)
{
    planted_check_known(&audit_lm);
    planted_check_known(&audit_descrypt);
}

static void some_units(uint16_t units[8], uint32_t seed)
{
    for (uint32_t i = 0; i < 8; i++)
        units[i] = 1 + ((seed * 8 + i) * 2654435761u >> 12) % 255;
}

TEST(lm_agrees_with_openssl)
{
    for (uint32_t seed = 0; seed < 2000; seed++) {
        uint16_t units[8];
        some_units(units, seed);
        struct audit_hash ours = {.digest_size = 8}, theirs;
        assert_int_equal(audit_lm.compute(&ours, units, seed % 8), 0);
        openssl_lm(&theirs, units, seed % 8);
        assert_memory_equal(ours.digest, theirs.digest, 8);
    }
}

TEST(descrypt_agrees_with_libcrypt_on_every_salt)
{
    for (uint32_t salt = 0; salt < 4096; salt++) {
        uint16_t units[8];
        some_units(units, salt);
        struct audit_hash hash = {2, 8, {salt % 64, salt / 64}, {0}};
        char text[AUDIT_MAX_HASH_TEXT];
        assert_int_equal(audit_descrypt.compute(&hash, units, salt % 9), 0);
        audit_descrypt.print(&hash, text);
        assert_string_equal(text, libcrypt_text(&hash, units, salt % 9));
    }
}

static void assert_prints(const struct audit_hash *half, const char *expected)
{
    char text[AUDIT_MAX_HASH_TEXT];
    audit_lm.print(half, text);
    assert_string_equal(text, expected);
}

TEST(lm_comes_in_halves_without_an_empty_second)
{
    struct audit_hash parts[2];
    assert_int_equal(audit_lm.parse("E52CAC67419A9A224A3B108F3FA6CB6D", parts), 2);
    assert_prints(&parts[0], "$LM$e52cac67419a9a22");
    assert_prints(&parts[1], "$LM$4a3b108f3fa6cb6d");
    assert_int_equal(audit_lm.parse("4a3b108f3fa6cb6dAAD3B435B51404EE", parts), 1);
    assert_prints(&parts[0], "$LM$4a3b108f3fa6cb6d");
    assert_int_equal(audit_lm.parse("$lm$E52CAC67419A9A22", parts), 1);
    assert_prints(&parts[0], "$LM$e52cac67419a9a22");
}

static void assert_refuses(const struct audit_format *format, const char *text, const char *cause)
{
    struct audit_hash parts[2];
    assert_int_equal(format->parse(text, parts), -EINVAL);
    assert_mentions(audit_error(), cause);
}

TEST(both_name_what_is_wrong_with_a_hash)
{
    assert_refuses(&audit_lm, "$LM$e52c", "not 4");
    assert_refuses(&audit_lm, "e52cac67419a9a22", "not 16");
    assert_refuses(&audit_lm, "$LM$e5xcac67419a9a22", "character 3");
    assert_refuses(&audit_descrypt, "abxxB7HlIeck", "not 12");
    assert_refuses(&audit_descrypt, "abxx*7HlIeckU", "character 5");
    assert_refuses(&audit_descrypt, "abxxB7HlIeckV", "ends in 'V'");
}

TEST(finds_planted_lm_on_the_cpu)
{
    planted_check_cpu(&lm);
}

TEST(finds_planted_descrypt_on_the_cpu)
{
    planted_check_cpu(&descrypt);
}

TEST(finds_planted_lm_on_devices)
{
    planted_check_devices(&lm);
}

TEST(finds_planted_descrypt_on_devices)
{
    planted_check_devices(&descrypt);
}

static void note_index(void *context, uint64_t index)
{
    *(uint64_t *)context = index;
}

static void find_under_every_salt(struct lull_device *device)
{
    static const uint16_t units[] = {'a', 'Z', '7', '~', 0xe5};
    const struct audit_block block = {
        .length = 2, .places = {{units, 5}, {units, 5}}, .per_word = 25, .word_count = 1};
    const struct lull_batch batch = {.size = sizeof batch, .items = 1, .group = 1};
    const struct audit_searcher *searcher = device ? audit_descrypt.device : audit_descrypt.cpu;
    void *state = NULL;
    assert_int_equal(searcher->open(device, 4096, &state), 0);
    for (uint32_t salt = 0; salt < 4096; salt++) {
        const uint16_t password[] = {units[salt % 5], units[salt / 5 % 5]};
        struct audit_hash hash = {2, 8, {salt % 64, salt / 64}, {0}};
        assert_int_equal(libcrypt_des(&hash, password, 2), 1);

        uint64_t found = UINT64_MAX;
        const struct audit_targets targets = {hash.salt, hash.digest, 2, 8, 1, salt};
        const struct audit_search search = {&block, &targets, 0, 25, note_index, &found};
        struct audit_shape shape;
        struct audit_effort effort = {0};
        assert_int_equal(searcher->prepare(state, &block, &targets, &shape), 0);
        assert_int_equal(searcher->search(state, &search, device ? &batch : NULL, &effort), 0);
        assert_int_equal(found, salt % 25);
    }
    searcher->close(state);
}

TEST(finds_descrypt_under_every_salt_on_the_cpu)
{
    find_under_every_salt(NULL);
}

TEST(finds_descrypt_under_every_salt_on_a_device)
{
    struct lull_device *device = NULL;
    int status = lull_device_open(getenv("LULL_TEST_DEVICE"), &device);
    if (status == -ENODEV)
        skip();
    assert_int_equal(status, 0);
    find_under_every_salt(device);
    lull_device_close(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_know_their_answers),
        cmocka_unit_test(lm_agrees_with_openssl),
        cmocka_unit_test(descrypt_agrees_with_libcrypt_on_every_salt),
        cmocka_unit_test(lm_comes_in_halves_without_an_empty_second),
        cmocka_unit_test(both_name_what_is_wrong_with_a_hash),
        cmocka_unit_test(finds_planted_lm_on_the_cpu),
        cmocka_unit_test(finds_planted_descrypt_on_the_cpu),
        cmocka_unit_test(finds_planted_lm_on_devices),
        cmocka_unit_test(finds_planted_descrypt_on_devices),
        cmocka_unit_test(finds_descrypt_under_every_salt_on_the_cpu),
        cmocka_unit_test(finds_descrypt_under_every_salt_on_a_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
