/* JSON output, as every subcommand gives it. */
#ifndef LULL_CLI_JSON_H
#define LULL_CLI_JSON_H

#include "measure/json_text.h"
#define cli_json_text ll_json_text

/* Prints `document` on standard output and frees it. Returns the exit status. */
int cli_json_print(json_t *document);

#endif
