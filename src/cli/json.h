/* JSON output, as every subcommand gives it. */
#ifndef LULL_CLI_JSON_H
#define LULL_CLI_JSON_H

#include "measure/json_text.h"

/* Prints `document` on standard output and frees it. Returns the exit status. */
int cli_json_print(json_t *document);

#endif
