/* JSON output, as every subcommand gives it. */
#ifndef LULL_CLI_JSON_H
#define LULL_CLI_JSON_H

#include <jansson.h>

/* A string from outside. Bytes that are not UTF-8 become '?'. */
json_t *cli_json_text(const char *text);

/* Prints `document` on standard output and frees it. Returns the exit status. */
int cli_json_print(json_t *document);

#endif
