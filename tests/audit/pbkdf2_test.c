/* The PBKDF2-HMAC-SHA512 format, against OpenSSL. */
#include "kdf_check.h"
#include "pbkdf2_oracle.h"
#include "planted.h"
#include "unit.h"

#include <stdio.h>

#define TAG "$pbkdf2-hmac-sha512$"
#define KEY "0123456789abcdef"
#define KEY_64 KEY KEY KEY KEY KEY KEY KEY KEY
#define ENDLESS TAG "4294967295.73." KEY

static const struct planted planted = {.format = &audit_pbkdf2,
                                       .hash = TAG "2.73616c74." KEY_64,
                                       .candidates = 300,
                                       .decoys = 1000,
                                       .batch_items = 100,
                                       .oracle = pbkdf2_oracle};

/* Salts on both sides of each size at which SHA-512's padding takes another block. */
static const struct {
    uint32_t rounds;
    int salt_size, key_size;
} shapes[] = {
    {1, 0, 8},   {2, 16, 64},   {3, 107, 65},   {1000, 108, 32}, {5, 123, 128},
    {6, 124, 9}, {7, 235, 129}, {64, 236, 256}, {65, 256, 63},   {20001, 32, 64},
};

enum { VARIED = sizeof shapes / sizeof *shapes };

static void make_varied(struct audit_hash hashes[VARIED])
{
    char digits[2 * PBKDF2_MAX_SALT], text[AUDIT_MAX_HASH_TEXT];
    for (size_t i = 0; i < sizeof digits; i++)
        digits[i] = KEY[i * i / 3 % 16];
    for (size_t i = 0; i < VARIED; i++) {
        snprintf(text, sizeof text, TAG "%u.%.*s.%.*s", shapes[i].rounds, 2 * shapes[i].salt_size,
                 digits, 2 * shapes[i].key_size, digits);
        kdf_assert_printed(&audit_pbkdf2, text, text);
        hashes[i] = kdf_parse(&audit_pbkdf2, text);
    }
}

TEST(known_answers_hold)
{
    planted_check_known(&audit_pbkdf2);
}

TEST(other_spellings_load)
{
    kdf_assert_printed(&audit_pbkdf2, "grub.pbkdf2.sha512.2.73616C74." KEY_64, planted.hash);
    kdf_assert_printed(&audit_pbkdf2, "$ml$2$73616c74$" KEY_64, planted.hash);
    kdf_assert_printed(&audit_pbkdf2, "$ml$2$73616c74$" KEY_64 KEY_64, planted.hash);
    kdf_assert_printed(&audit_pbkdf2, "$PBKDF2-HMAC-SHA512$2.73616C74." KEY_64, planted.hash);
    assert_false(audit_pbkdf2.claims("$pbkdf2-hmac-sha1$2.73616c74." KEY));
}

TEST(malformed_lines_are_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {TAG, "round count is not a number"},
        {TAG "0.73." KEY, "from 1 to 4294967295"},
        {TAG "4294967297.73." KEY, "from 1 to 4294967295"},
        {TAG "10$73$" KEY, "no '.' follows"},
        {TAG "10.73", "after the salt) is missing"},
        {TAG "10.736." KEY, "the salt is cut short"},
        {TAG "10.salt." KEY, "character 1 of the salt is not hexadecimal"},
        {TAG "10.73.0123", "has 2 bytes"},
        {TAG "10.73." KEY ".", "character 17 of the key"},
        {TAG "10." KEY_64 KEY_64 KEY_64 KEY_64 "00." KEY, "salt has 257 bytes"},
        {TAG "10.73." KEY_64 KEY_64 KEY_64 KEY_64 "00", "has 257 bytes"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        kdf_assert_refused(&audit_pbkdf2, cases[i][0], cases[i][1]);
}

TEST(the_cpu_agrees_with_openssl)
{
    struct audit_hash hashes[VARIED];
    make_varied(hashes);
    kdf_check_cpu(&audit_pbkdf2, pbkdf2_oracle, ENDLESS, hashes, VARIED);
}

TEST(the_cpu_finds_planted_passwords)
{
    planted_check_cpu(&planted);
}

TEST(devices_agree_with_openssl)
{
    struct audit_hash hashes[VARIED];
    make_varied(hashes);
    kdf_check_devices(&audit_pbkdf2, pbkdf2_oracle, ENDLESS, hashes, VARIED);
}

TEST(devices_find_planted_passwords)
{
    planted_check_devices(&planted);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_answers_hold),
        cmocka_unit_test(other_spellings_load),
        cmocka_unit_test(malformed_lines_are_refused_with_the_cause),
        cmocka_unit_test(the_cpu_agrees_with_openssl),
        cmocka_unit_test(the_cpu_finds_planted_passwords),
        cmocka_unit_test(devices_agree_with_openssl),
        cmocka_unit_test(devices_find_planted_passwords),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
