/* Self-contained HTML pages. Every page gets its head, its style and its text from here. A page of
 * few figures draws them with chart.h; one that answers the pointer brings a script. */
#ifndef LULL_CMD_COMMON_PAGE_PAGE_H
#define LULL_CMD_COMMON_PAGE_PAGE_H

#include <jansson.h>
#include <stdio.h>

/* Everything up to the heading, which is the title followed by `subject`. */
void ll_page_begin(FILE *out, const char *title, const char *subject);

/* Writes markup, then text that stays text. */
void ll_page_put(FILE *out, const char *markup, const char *text);

/* Ends the page with `script`, which finds `data` in the constant `name` and draws into the main
 * element. Frees `data`. */
void ll_page_script(FILE *out, const char *name, json_t *data, const char *script);

#endif
