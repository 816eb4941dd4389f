/* The formats that the auditor knows. */
#include "formats/registry.h"

#include "support/array.h"

#include <string.h>
#include <strings.h>

const struct audit_format *const audit_formats[] = {&audit_nt,     &audit_lm,     &audit_descrypt,
                                                    &audit_argon2, &audit_pbkdf2, &audit_crypt};

int audit_format_index(const struct audit_format *format)
{
    int index = 0;
    while (audit_formats[index] != format)
        index++;
    return index;
}

static bool is_called(const char *name, const char *known)
{
    size_t size = strlen(known);
    return !strncasecmp(name, known, size) && (!name[size] || !strcasecmp(name + size, "-opencl"));
}

int audit_format_named(const char *name, const struct audit_format **format)
{
    static const struct {
        const char *name;
        const struct audit_format *format;
    } aliases[] = {
        {"ntlm", &audit_nt},        {"des", &audit_descrypt},      {"argon2d", &audit_argon2},
        {"argon2i", &audit_argon2}, {"argon2id", &audit_argon2},   {"pbkdf2", &audit_pbkdf2},
        {"yescrypt", &audit_crypt}, {"sha512crypt", &audit_crypt}, {"sha256crypt", &audit_crypt},
        {"md5crypt", &audit_crypt}, {"bcrypt", &audit_crypt}};
    *format = NULL;
    for (size_t i = 0; i < AUDIT_FORMAT_COUNT; i++)
        if (is_called(name, audit_formats[i]->name))
            *format = audit_formats[i];
    for (size_t i = 0; i < AUDIT_COUNT(aliases); i++)
        if (is_called(name, aliases[i].name))
            *format = aliases[i].format;
    return *format ? 0 : audit_fail(EINVAL, "unknown format '%s'; see --list=formats", name);
}
