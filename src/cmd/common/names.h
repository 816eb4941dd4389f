/* Making recorded names fit for terminals and JSON. */
#ifndef LULL_CMD_COMMON_NAMES_H
#define LULL_CMD_COMMON_NAMES_H

#include <stddef.h>

/* Turns each byte of a control character, or of broken UTF-8, into '?'. */
void ll_make_printable(char *text);

/* In place, with the C++ library's own demangler, where the host has one. */
void ll_demangle(char *name, size_t size);

#endif
