/* `lull bench atomics`. */
#ifndef LULL_CLI_BENCH_ATOMICS_H
#define LULL_CLI_BENCH_ATOMICS_H

#include <jansson.h>

int cli_bench_atomics(char **args);

/* Prints the JSON document as tables. */
void cli_bench_atomics_print(const json_t *document);

#endif
