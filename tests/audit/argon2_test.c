/* The Argon2 format, against libargon2. */
#include "argon2_oracle.h"
#include "kdf_check.h"
#include "planted.h"
#include "unit.h"

#include <stdio.h>

#define TAIL "$c2FsdHNhbHQ$NirnWZ0+yQg"
#define ENDLESS "$argon2id$v=19$m=256,t=4294967295,p=2" TAIL

static const struct planted planted = {.format = &audit_argon2,
                                       .hash = "$argon2id$v=19$m=8,t=1,p=1" TAIL,
                                       .candidates = 70,
                                       .decoys = 1000,
                                       .batch_items = 33,
                                       .oracle = argon2_oracle};

/* Segments of 2 blocks, of one block of addresses and of several; memory that is rounded down;
 * tags on both sides of BLAKE2b's size. */
static const struct {
    uint32_t memory_kib, passes, lanes, salt_size, tag_size;
} shapes[] = {
    {8, 1, 1, 8, 4},      {11, 3, 1, 16, 32},   {16, 2, 2, 89, 64},
    {100, 2, 3, 256, 65}, {512, 2, 1, 17, 96},  {1100, 1, 1, 100, 97},
    {2100, 2, 4, 9, 256}, {600, 2, 33, 33, 13}, {32, 9, 4, 64, 128},
};

enum { SHAPES = sizeof shapes / sizeof *shapes, VARIED = SHAPES * 3 * 2 };

/* Every shape in every type and version, from libargon2's text. */
static void make_varied(struct audit_hash hashes[VARIED])
{
    uint8_t salt[ARGON2_MAX_SALT];
    for (size_t i = 0; i < sizeof salt; i++)
        salt[i] = i * 97;
    for (size_t i = 0; i < VARIED; i++) {
        char text[AUDIT_MAX_HASH_TEXT];
        size_t shape = i % SHAPES, kind = i / SHAPES;
        assert_int_equal(argon2_hash(shapes[shape].passes, shapes[shape].memory_kib,
                                     shapes[shape].lanes, "word", 4, salt, shapes[shape].salt_size,
                                     NULL, shapes[shape].tag_size, text, sizeof text, kind % 3,
                                     kind / 3 ? 16 : 19),
                         ARGON2_OK);
        kdf_assert_printed(&audit_argon2, text, text);
        hashes[i] = kdf_parse(&audit_argon2, text);
    }
}

TEST(known_answers_hold)
{
    planted_check_known(&audit_argon2);
}

TEST(other_spellings_load)
{
    static const char *const same[] = {
        "$argon2id$v=19$m=8,p=1,t=1" TAIL,
        "$ARGON2ID$V=19$M=8,T=1,P=1" TAIL,
        "$argon2id$v=19$m=8,t=1,p=1$c2FsdHNhbHQ=$NirnWZ0+yQg=",
    };
    for (size_t i = 0; i < sizeof same / sizeof *same; i++)
        kdf_assert_printed(&audit_argon2, same[i], planted.hash);
    static const char *const kept[] = {
        "$argon2d$v=19$m=16384,t=3,p=1$c2hvcnRfc2FsdA$TLSTPihIo+5F67Y1vJdfWdB9",
        "$argon2i$m=4294967295,t=4294967295,p=16777215" TAIL,
    };
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        kdf_assert_printed(&audit_argon2, kept[i], kept[i]);
}

TEST(malformed_lines_are_refused_with_the_cause)
{
    static const char *const cases[][2] = {
        {"$argon2d$m=2048,t=1,p=1$xxxxxxxxxxxxxxxx", "after the salt) is missing"},
        {"$argon2d$m=2048,t=1,p=1", "the salt is missing"},
        {"$argon2", "starts with"},
        {"$argon2x$v=19$m=8,t=1,p=1" TAIL, "starts with"},
        {"$argon2i$v=18$m=8,t=1,p=1" TAIL, "v=16 or v=19"},
        {"$argon2i$v=19,m=8,t=1,p=1" TAIL, "no $ follows"},
        {"$argon2i$v=19" TAIL, "the costs must read"},
        {"$argon2i$m=8,t=1" TAIL, "p is missing"},
        {"$argon2i$m=8,t=1,p=1,t=2" TAIL, "t is given twice"},
        {"$argon2i$m=8,t=0,p=1" TAIL, "t must be from 1"},
        {"$argon2i$m=-8,t=1,p=1" TAIL, "m is not a number"},
        {"$argon2i$m=8k,t=1,p=1" TAIL, "whole numbers"},
        {"$argon2i$m=4294967304,t=1,p=1" TAIL, "to 4294967295"},
        {"$argon2i$m=18446744073709551624,t=1,p=1" TAIL, "to 4294967295"},
        {"$argon2i$m=8,t=1,p=16777216" TAIL, "to 16777215"},
        {"$argon2i$m=31,t=1,p=4" TAIL, "at least 32 for p=4"},
        {"$argon2i$m=8,t=1,p=1,keyid=YQ" TAIL, "not supported"},
        {"$argon2i$m=8,t=1,p=1$c2FsdA$NirnWZ0+yQg", "salt has 4 bytes"},
        {"$argon2i$m=8,t=1,p=1$c2F!dHNhbHQ$NirnWZ0+yQg", "character 4 of the salt"},
        {"$argon2i$m=8,t=1,p=1$c2FsdHNhbHQ$NirnWZ0+y", "cut short"},
        {"$argon2i$m=8,t=1,p=1$c2FsdHNhbHQ$Nirn", "has 3 bytes"},
        {"$argon2i$m=8,t=1,p=1" TAIL "$more", "character 12 of the tag"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        kdf_assert_refused(&audit_argon2, cases[i][0], cases[i][1]);

    char text[4096];
    snprintf(text, sizeof text, "$argon2i$m=8,t=1,p=1$c2FsdHNhbHQ$%04000d", 0);
    kdf_assert_refused(&audit_argon2, text, "has 3000 bytes, and must have from 4 to 256");
}

TEST(the_cpu_agrees_with_libargon2)
{
    struct audit_hash hashes[VARIED];
    make_varied(hashes);
    kdf_check_cpu(&audit_argon2, argon2_oracle, ENDLESS, hashes, VARIED);
}

TEST(the_cpu_finds_planted_passwords)
{
    planted_check_cpu(&planted);
}

TEST(devices_agree_with_libargon2)
{
    struct audit_hash hashes[VARIED];
    make_varied(hashes);
    kdf_check_devices(&audit_argon2, argon2_oracle, ENDLESS, hashes, VARIED);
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
        cmocka_unit_test(the_cpu_agrees_with_libargon2),
        cmocka_unit_test(the_cpu_finds_planted_passwords),
        cmocka_unit_test(devices_agree_with_libargon2),
        cmocka_unit_test(devices_find_planted_passwords),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
