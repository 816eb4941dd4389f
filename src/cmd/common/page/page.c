/* Self-contained HTML pages. */
#include "cmd/common/page/page.h"

#include <string.h>

extern const char ll_page_style[]; /* page.css */

void ll_page_put(FILE *out, const char *markup, const char *text)
{
    fputs(markup, out);
    for (; *text; text++)
        fprintf(out, strchr("<>&\"", *text) ? "&#%d;" : "%c", *text);
}

void ll_page_begin(FILE *out, const char *title, const char *subject)
{
    ll_page_put(out,
                "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>",
                title);
    fprintf(out, "</title>\n<style>\n%s</style>\n", ll_page_style);
    ll_page_put(out, "<h1>", title);
    ll_page_put(out, *subject ? ": " : "", subject);
    fputs("</h1>\n", out);
}

/* With no '<' left in it, no string can end the script element or open a comment. */
static int write_escaped(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++)
        text[i] == '<' ? fputs("\\u003c", out) : fputc(text[i], out);
    return 0;
}

void ll_page_script(FILE *out, const char *name, json_t *data, const char *script)
{
    fprintf(out,
            "<noscript>This page needs JavaScript to draw its figures.</noscript>\n"
            "<main></main>\n<div id=\"tip\" hidden></div>\n<script>\n\"use strict\";\nconst %s = ",
            name);
    json_dump_callback(data, write_escaped, out,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(6));
    fprintf(out, ";\n%s</script>\n</html>\n", script);
    json_decref(data);
}
