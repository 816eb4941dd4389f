/* JSON that holds users' text. */
#ifndef AUDIT_TEXT_JSON_H
#define AUDIT_TEXT_JSON_H

#include <jansson.h>
#include <stdint.h>

/* Text that is not fit to show, or not UTF-8, becomes $HEX[...]. NULL becomes null. */
json_t *audit_json_text(const char *text);
json_t *audit_json_bytes(const char *bytes, size_t size);

/* Undoes audit_json_text(). Gives NULL if it is no string; free() the result. */
char *audit_json_read_text(const json_t *value);

json_t *audit_json_checksum(uint64_t sum);
uint64_t audit_json_read_checksum(const json_t *value);

/* `root` is NULL if the file is not JSON. Gives -EFBIG past 16 MiB, and -ENOENT, with just the
 * cause as its message, if the file cannot be opened. */
int audit_json_load(const char *path, json_t **root);

/* Prints a document with a line end, and frees it. */
int audit_json_print(FILE *out, json_t *document);

#endif
