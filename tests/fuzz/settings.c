/* Config files: each value reads back from its label, and Notepad's copy means the same. */
#include "engine/config.h"
#include "support.h"

#include <lull/lull.h>

static int parse(char *text, struct ll_config *config)
{
    ll_config_start(config, (struct ll_program){"solver", "engine-2.1"});
    int status = ll_config_parse(config, text, "config", LL_FROM_USER);
    REQUIRE(!status || !strncmp(lull_error(), "config:", strlen("config:")));
    free(text);
    return status;
}

static void check_labels(const struct ll_settings *settings)
{
    for (int id = 0; id < LL_SETTING_COUNT; id++) {
        int64_t value = settings->value[id], again;
        REQUIRE(value >= 0);
        if (ll_setting_table[id].type == LL_TYPE_TEXT)
            continue;
        REQUIRE(!ll_setting_parse(id, ll_setting_label(id, value).text, &again));
        REQUIRE(again == value);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ll_config config, twin;
    int status = parse(fuzz_text(data, size), &config);
    check_labels(&config.settings);
    char *saved = fuzz_as_notepad(data, size);
    if (saved) {
        REQUIRE(parse(saved, &twin) == status);
        for (int id = 0; id < LL_SETTING_COUNT; id++)
            REQUIRE(config.settings.value[id] == twin.settings.value[id]);
    }
    return 0;
}
