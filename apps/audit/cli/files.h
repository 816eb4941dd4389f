/* The files that the command line names: loading the hashes, and checking the outputs. */
#ifndef AUDIT_CLI_FILES_H
#define AUDIT_CLI_FILES_H

#include "cli/options.h"
#include "hashes/load.h"

/* Gives NULL if --format is not set. */
int audit_wanted_format(const struct audit_options *options, const struct audit_format **format);

/* Loads the files into zeroed `hashes`, as --format says. */
int audit_load_files(const struct audit_options *options, struct audit_hashes *hashes);

/* Refuses an output that is one of the inputs, or no plain file. */
int audit_check_output(const struct audit_options *options, const char *output);

#endif
