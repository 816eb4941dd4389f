/* The NT format, against OpenSSL's MD4. */
#include "planted.h"
#include "unit.h"

/* The EVP interface has MD4 only through a provider that may not be installed. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md4.h>

static int openssl_nt(struct audit_hash *hash, const uint16_t *units, uint32_t length)
{
    uint8_t bytes[2 * AUDIT_MAX_LENGTH];
    for (uint32_t i = 0; i < 2 * length; i++)
        bytes[i] = units[i / 2] >> i % 2 * 8;
    MD4(bytes, 2 * length, hash->digest);
    return 0;
}

static const struct planted planted = {
    .format = &audit_nt,
    .hash = "$NT$31d6cfe0d16ae931b73c59d7e0c089c0",
    .candidates = 50000,
    .decoys = 5000,
    .batch_items = 45000,
    .oracle = openssl_nt,
};

TEST(knows_its_answers)
{
    planted_check_known(&audit_nt);
}

TEST(agrees_with_openssl_at_every_length)
{
    uint16_t units[AUDIT_MAX_LENGTH];
    for (uint32_t i = 0; i < AUDIT_MAX_LENGTH; i++)
        units[i] = 40503 * (i + 1);
    for (uint32_t length = 0; length <= AUDIT_MAX_LENGTH; length++) {
        struct audit_hash ours = {.digest_size = 16}, theirs;
        assert_int_equal(audit_nt.compute(&ours, units, length), 0);
        openssl_nt(&theirs, units, length);
        assert_memory_equal(ours.digest, theirs.digest, 16);
    }
}

TEST(reads_either_case_and_prints_one)
{
    const char *const spellings[] = {"546EB10CA558A01011F8E9B3FAC2ED74",
                                     "$nt$546eb10ca558a01011F8E9B3FAC2ED74"};
    for (size_t i = 0; i < 2; i++) {
        struct audit_hash parts[2];
        char text[AUDIT_MAX_HASH_TEXT];
        assert_true(audit_nt.claims(spellings[i]));
        assert_int_equal(audit_nt.parse(spellings[i], parts), 1);
        audit_nt.print(parts, text);
        assert_string_equal(text, "$NT$546eb10ca558a01011f8e9b3fac2ed74");
    }
}

TEST(names_what_is_wrong_with_a_hash)
{
    struct audit_hash parts[2];
    assert_true(audit_nt.claims("$NT$546e"));
    assert_false(audit_nt.claims("546e"));
    assert_int_equal(audit_nt.parse("$NT$546e", parts), -EINVAL);
    assert_mentions(audit_error(), "not 4");
    assert_int_equal(audit_nt.parse("$NT$54xeb10ca558a01011f8e9b3fac2ed74", parts), -EINVAL);
    assert_mentions(audit_error(), "character 3");
}

TEST(finds_planted_passwords_on_the_cpu)
{
    planted_check_cpu(&planted);
}

TEST(finds_planted_passwords_on_devices)
{
    planted_check_devices(&planted);
}

/* Enough targets for the filters' larger forms. */
TEST(finds_planted_passwords_among_very_many_targets)
{
    struct planted crowded = planted;
    crowded.decoys = 300000;
    crowded.only_pattern = "aaaaaaaa";
    planted_check_cpu(&crowded);
    planted_check_devices(&crowded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(knows_its_answers),
        cmocka_unit_test(agrees_with_openssl_at_every_length),
        cmocka_unit_test(reads_either_case_and_prints_one),
        cmocka_unit_test(names_what_is_wrong_with_a_hash),
        cmocka_unit_test(finds_planted_passwords_on_the_cpu),
        cmocka_unit_test(finds_planted_passwords_on_devices),
        cmocka_unit_test(finds_planted_passwords_among_very_many_targets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
