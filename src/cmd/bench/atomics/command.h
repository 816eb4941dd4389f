/* What `lull bench atomics` prints. */
#ifndef LULL_CMD_BENCH_ATOMICS_COMMAND_H
#define LULL_CMD_BENCH_ATOMICS_COMMAND_H

#include <jansson.h>

/* Prints the JSON document as tables. */
void cli_bench_atomics_print(const json_t *document);

#endif
