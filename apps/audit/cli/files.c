/* The files that the command line names. */
#include "cli/files.h"

#include "session/keeping.h"
#include "support/files.h"

#include <string.h>
#include <sys/stat.h>

int audit_wanted_format(const struct audit_options *options, const struct audit_format **format)
{
    *format = NULL;
    return options->format ? audit_format_named(options->format, format) : 0;
}

int audit_load_files(const struct audit_options *options, struct audit_hashes *hashes)
{
    if (!options->files.count)
        return audit_fail(EINVAL, "name a hash file; see --help");
    hashes->encoding = options->hash_encoding;
    int status = audit_wanted_format(options, &hashes->wanted);
    return status ? status : audit_hashes_load(hashes, options->files.paths, options->files.count);
}

int audit_check_output(const struct audit_options *options, const char *output)
{
    struct stat target, input;
    if (!strcmp(output, "-"))
        return audit_fail(EINVAL, "cannot write to '-'; name a file");
    if (stat(output, &target))
        return *output ? audit_check_folder_of(output) : 0;
    if (!S_ISREG(target.st_mode))
        return audit_fail(EINVAL, "%s is not a plain file", output);
    const char *ending = strrchr(output, '.');
    if (ending && !strcmp(ending, AUDIT_SESSION_ENDING) && target.st_size)
        return audit_fail(EINVAL, "writing to %s would spoil a session", output);
    const char *others[] = {options->pot, options->plan.wordlist};
    for (size_t i = 0; i < AUDIT_COUNT(others) + options->files.count; i++) {
        const char *path =
            i < AUDIT_COUNT(others) ? others[i] : options->files.paths[i - AUDIT_COUNT(others)];
        if (path && path != output && !stat(path, &input) && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            return audit_fail(EINVAL, "writing to %s would spoil an input", output);
    }
    return 0;
}
