/* What the fuzz targets share: their check, and inputs as text and as files. */
#ifndef LULL_TESTS_FUZZ_SUPPORT_H
#define LULL_TESTS_FUZZ_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);

/* A copy with a NUL after it, for free(). */
char *fuzz_text(const uint8_t *data, size_t size);

/* The text as Notepad would save it, with a byte-order mark and CRLF, for free().
 * NULL unless it is plain: printable ASCII, tabs and LF. */
char *fuzz_as_notepad(const uint8_t *data, size_t size);

/* Writes a file in a folder of this process's own, which goes at exit. The path is valid until the
 * next call. */
const char *fuzz_file(const char *name, const void *data, size_t size);
const char *fuzz_folder(void);

#endif
