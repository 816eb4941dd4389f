/* A place in a program, as its user knows it. */
#ifndef LULL_CMD_COMMON_EXPLAIN_SOURCE_H
#define LULL_CMD_COMMON_EXPLAIN_SOURCE_H

#include <jansson.h>
#include <stdint.h>

/* Its texts are printable, and NULL where they are not known. */
struct ll_source {
    const char *call, *file, *function;
    int line;
    /* Where there is no line: */
    const char *library, *note;
    uint64_t address;

    const char *label; /* as in "app.c:12 (solve)"; "" if nothing is known */
    unsigned index;    /* counts from 0 */
};

/* `place` is as in board_format.h, and need not be well made. One call on one line has one result,
 * which is never freed. */
const struct ll_source *ll_source_of(const char *call, const char *place, size_t size);

/* Sets `file`, `line`, `function`, `library`, `address` and `note`, and returns the object. */
json_t *ll_source_into_json(json_t *object, const struct ll_source *source);

#endif
