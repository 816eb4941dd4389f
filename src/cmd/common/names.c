/* Making recorded names fit for terminals and JSON. */
#include "cmd/common/names.h"

#include <dlfcn.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The bytes of the UTF-8 character here; 0 if it is malformed or a control character. */
static size_t printable_length(const unsigned char *at)
{
    if (*at < 0x80)
        return *at >= ' ' && *at <= '~';
    size_t length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    if (strnlen((const char *)at, length) < length || (at[0] == 0xc2 && at[1] < 0xa0))
        return 0;
    json_t *valid = json_stringn((const char *)at, length);
    length = valid ? length : 0;
    json_decref(valid);
    return length;
}

void ll_make_printable(char *text)
{
    while (*text) {
        size_t length = printable_length((const unsigned char *)text);
        if (!length)
            *text++ = '?';
        text += length;
    }
}

void ll_demangle(char *name, size_t size)
{
    static void *library;
    if (strncmp(name, "_Z", 2) != 0)
        return;
    library = library ? library : dlopen("libstdc++.so.6", RTLD_LAZY);
    char *(*demangler)(const char *, char *, size_t *, int *) =
        library ? dlsym(library, "__cxa_demangle") : NULL;
    char *plain = demangler ? demangler(name, NULL, NULL, &(int){0}) : NULL;
    if (plain)
        snprintf(name, size, "%s",
                 plain + (strncmp(plain, "void ", strlen("void ")) ? 0 : strlen("void ")));
    free(plain);
}
