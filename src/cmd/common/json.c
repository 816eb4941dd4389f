/* JSON output, as every subcommand gives it. */
#include "cmd/common/json.h"

#include "cmd/common/cli.h"

int cli_json_print(json_t *document)
{
    int failed = !document || json_dumpf(document, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(document);
    putchar('\n');
    return failed ? cli_error(CLI_FAILED, "cannot write the JSON output") : 0;
}
