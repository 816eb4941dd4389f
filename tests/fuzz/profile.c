/* Profiles: every form of the report is well made, whatever the file held. */
#include "cmd/report/render.h"
#include "support.h"

#include <lull/lull.h>

enum form { TEXT, TEXT_CHANGES, JSON, JSON_CHANGES, PERFETTO, HTML, FORM_COUNT };

static int render(enum form form, FILE *out, const struct ll_run_data *run)
{
    if (form == TEXT || form == JSON)
        (form == TEXT ? ll_render_text : ll_render_json)(out, run);
    else if (form == TEXT_CHANGES || form == JSON_CHANGES)
        (form == TEXT_CHANGES ? ll_render_text_changes : ll_render_json_changes)(out, run, run);
    else
        return (form == HTML ? ll_render_html : ll_render_perfetto)(out, run);
    return 0;
}

static void check_terminal(const char *text)
{
    for (const uint8_t *at = (const uint8_t *)text; *at; at++) {
        bool is_c1_control = at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0;
        REQUIRE((*at >= ' ' || *at == '\n') && *at != 0x7f && !is_c1_control);
    }
}

/* Jansson writes nothing, or null, in place of what it could not hold. */
static void check_json(const char *text, size_t size, const char *list)
{
    json_t *root = json_loadb(text, size, JSON_DECODE_INT_AS_REAL, NULL);
    const json_t *items = json_object_get(root, list);
    REQUIRE(json_array_size(items));
    for (size_t i = 0; i < json_array_size(items); i++)
        REQUIRE(json_is_object(json_array_get(items, i)));
    json_decref(root);
}

static void check_page(const char *page)
{
    const char *data = strstr(page, "{\"command\":");
    REQUIRE(data);
    size_t size = strcspn(data, "\n");
    while (data[size - 1] != '}')
        size--;
    REQUIRE(!memchr(data, '<', size));
    check_json(data, size, "findings");
}

static void check_form(enum form form, const struct ll_run_data *run)
{
    static const char *const lists[FORM_COUNT] = {
        [JSON] = "processes", [JSON_CHANGES] = "changes", [PERFETTO] = "traceEvents"};
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    int status = render(form, out, run);
    fclose(out);
    if (status)
        REQUIRE(strstr(lull_error(), ".lull is damaged"));
    else if (form == HTML)
        check_page(text);
    else if (lists[form])
        check_json(text, size, lists[form]);
    else
        check_terminal(text);
    free(text);
}

/* What follows the first profile's stated end is a second process's. */
static void write_run(const uint8_t *data, size_t size)
{
    struct profile_header header = {0};
    memcpy(&header, data, size < sizeof header ? size : sizeof header);
    size_t second = header.size < size ? header.size : 0;
    fuzz_file("0.lull", data, size);
    fuzz_file("1.lull", data + second, size - second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct ll_run_data run;
    write_run(data, size);
    int status = ll_run_read(&run, fuzz_folder());
    REQUIRE(!status || strstr(lull_error(), ".lull"));
    for (int form = 0; !status && form < FORM_COUNT; form++)
        check_form(form, &run);
    ll_run_free(&run);
    return 0;
}
