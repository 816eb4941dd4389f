/* JSON output, as every subcommand gives it. */
#ifndef LULL_CMD_COMMON_JSON_H
#define LULL_CMD_COMMON_JSON_H

#include "cmd/common/json_text.h"

/* Prints `document` on standard output and frees it. Returns the exit status. */
int cli_json_print(json_t *document);

#endif
