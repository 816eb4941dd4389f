/* Settings as people type and save them. */
#include "unit.h"

#include "base/clock.h"
#include "engine/config.h"

#include <errno.h>
#include <lull/lull.h>
#include <stdio.h>

TEST(times_in_every_spelling)
{
    const struct {
        const char *text;
        int64_t ns;
    } good[] = {{"0", 0},           {"250us", 250 * LL_US}, {"1.5 ms", 1500 * LL_US},
                {"2S", 2 * LL_S},   {".5s", LL_S / 2},      {"3\xc2\xb5s", 3 * LL_US},
                {"1min", 60 * LL_S}};
    for (size_t i = 0; i < LL_COUNT(good); i++) {
        int64_t ns = -1;
        assert_true(ll_parse_time(good[i].text, &ns));
        assert_int_equal(ns, good[i].ns);
    }
    const char *bad[] = {"", "5", "-1ms", "ms", "1e3ms", "1,5ms", "1ms2", "nan", "99999999999999s"};
    for (size_t i = 0; i < LL_COUNT(bad); i++)
        assert_false(ll_parse_time(bad[i], &(int64_t){0}));
}

TEST(labels_read_back_unchanged)
{
    for (int id = 0; id < LL_SETTING_COUNT; id++) {
        const struct ll_setting *setting = &ll_setting_table[id];
        if (setting->type == LL_TYPE_TEXT)
            continue;
        int64_t values[] = {setting->initial, 1, setting->choices ? 0 : 12347};
        for (size_t i = 0; i < LL_COUNT(values); i++) {
            int64_t back = -1;
            assert_int_equal(ll_setting_parse(id, ll_setting_label(id, values[i]).text, &back), 0);
            assert_int_equal(back, values[i]);
        }
    }
}

TEST(a_bad_value_names_its_range_and_changes_nothing)
{
    struct ll_settings settings;
    ll_settings_defaults(&settings);
    assert_int_equal(ll_settings_assign(&settings, "budget", "51%"), -EINVAL);
    assert_mentions(lull_error(), "from 0% to 50%");
    assert_int_equal(ll_settings_assign(&settings, "budget", "0.5"), -EINVAL);
    assert_int_equal(ll_settings_assign(&settings, "fixed-sleep", "unlimited"), -EINVAL);
    assert_int_equal(settings.value[LL_SET_BUDGET], 5000);
    assert_int_equal(settings.value[LL_SET_FIXED_SLEEP], 0);
}

TEST(a_misspelt_name_gets_a_suggestion)
{
    assert_int_equal(ll_setting_find("MAX_SLEEP"), LL_SET_MAX_SLEEP);
    assert_int_equal(ll_setting_find("maxsleep"), -ENOENT);
    assert_mentions(lull_error(), "did you mean 'max-sleep'");
    assert_int_equal(ll_setting_find("colour"), -ENOENT);
    assert_null(strstr(lull_error(), "did you mean"));
}

static int parse(struct ll_config *config, char *text)
{
    ll_config_start(config, (struct ll_program){"solver", "engine-2.1"});
    return ll_config_parse(config, text, "config", LL_FROM_USER);
}

TEST(a_config_file_from_any_editor)
{
    char text[] = "\xef\xbb\xbfWait = SPIN \r\n\r\n  # note\r\tmax_sleep=\"10 ms\" # why\nguard=No";
    struct ll_config config;
    assert_int_equal(parse(&config, text), 0);
    assert_int_equal(config.settings.value[LL_SET_WAIT], LL_MODE_SPIN);
    assert_int_equal(config.settings.value[LL_SET_MAX_SLEEP], 10 * LL_MS);
    assert_int_equal(config.settings.value[LL_SET_GUARD], 0);
}

TEST(quotes_keep_a_hash_sign_in_a_value)
{
    char text[] = "out = '/runs/#7' # it's here\nwait = spin# why = not\n# guard = 'off'";
    struct ll_config config;
    assert_int_equal(parse(&config, text), 0);
    assert_string_equal(ll_setting_text(LL_SET_OUT), "/runs/#7");
    assert_int_equal(config.settings.value[LL_SET_WAIT], LL_MODE_SPIN);
    assert_int_equal(config.settings.value[LL_SET_GUARD], 1);
}

TEST(a_bad_line_is_named_and_the_rest_applies)
{
    char text[] = "\r\nbudget 1%\r\nwait = off\r\n";
    struct ll_config config;
    assert_int_equal(parse(&config, text), -EINVAL);
    assert_mentions(lull_error(), "config:2: expected 'name = value'");
    assert_int_equal(config.settings.value[LL_SET_WAIT], LL_MODE_OFF);
}

TEST(a_rule_is_for_the_programs_that_it_names)
{
    char text[] = "budget = 1%\n[other]\nbudget = 2%\nguard = off\n"
                  "[ gdb, SOLV* ] # by its name\nwait = spin\n[*-2.[0-9]]\nmax-nap = 1ms";
    struct ll_config config;
    assert_int_equal(parse(&config, text), 0);
    assert_int_equal(config.settings.value[LL_SET_BUDGET], LL_PPM / 100);
    assert_int_equal(config.settings.value[LL_SET_GUARD], 1);
    assert_int_equal(config.settings.value[LL_SET_WAIT], LL_MODE_SPIN);
    assert_int_equal(config.settings.value[LL_SET_MAX_NAP], LL_MS);
}

TEST(lines_under_a_broken_heading_apply_to_nobody)
{
    const char *headings[] = {"[solver", "solver]", "[]", "[", "[/opt/solver]", "[solver] wait"};
    for (size_t i = 0; i < LL_COUNT(headings); i++) {
        char text[80];
        snprintf(text, sizeof text, "%s\ndisable = on\n[solver]\nguard = off", headings[i]);
        struct ll_config config;
        assert_int_equal(parse(&config, text), -EINVAL);
        assert_mentions(lull_error(), "config:1: ");
        assert_int_equal(config.settings.value[LL_SET_DISABLE], 0);
        assert_int_equal(config.settings.value[LL_SET_GUARD], 0);
    }
}

TEST(a_bad_line_for_another_program_is_named_too)
{
    char text[] = "[other]\nledger = here";
    struct ll_config config;
    assert_int_equal(parse(&config, text), -EINVAL);
    assert_mentions(lull_error(), "config:2: ledger must start with '/'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_in_every_spelling),
        cmocka_unit_test(labels_read_back_unchanged),
        cmocka_unit_test(a_bad_value_names_its_range_and_changes_nothing),
        cmocka_unit_test(a_misspelt_name_gets_a_suggestion),
        cmocka_unit_test(a_config_file_from_any_editor),
        cmocka_unit_test(quotes_keep_a_hash_sign_in_a_value),
        cmocka_unit_test(a_bad_line_is_named_and_the_rest_applies),
        cmocka_unit_test(a_rule_is_for_the_programs_that_it_names),
        cmocka_unit_test(lines_under_a_broken_heading_apply_to_nobody),
        cmocka_unit_test(a_bad_line_for_another_program_is_named_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
