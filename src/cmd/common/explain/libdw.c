/* Loading libdw. */
#include "cmd/common/explain/libdw.h"

#include "base/clock.h"
#include "base/library.h"

#include <stdlib.h>

struct libdw libdw;

bool ll_libdw_load(void)
{
#define SYMBOL(result, name, ...) {#name, &libdw.name, false},
    static const struct ll_symbol symbols[] = {LIBDW_FUNCTIONS(SYMBOL)};
    static int status = 1;
    if (status > 0) {
        /* It would send the program's build ids to these servers, and wait for their answers. */
        unsetenv("DEBUGINFOD_URLS");
        status = ll_library_fill("libdw.so.1", symbols, LL_COUNT(symbols));
    }
    return !status;
}
