/* The command line, in John the Ripper's spelling. */
#ifndef AUDIT_CLI_OPTIONS_H
#define AUDIT_CLI_OPTIONS_H

#include "session/history.h"
#include "session/session.h"

/* An option that is given without its value is "". */
struct audit_options {
    struct audit_files files;
    size_t file_capacity;
    struct audit_plan plan;
    const char *format, *encoding, *hash_encoding, *target_encoding, *node, *from_stdin;
    const char *pot, *session, *devices;
    int threads, fork, group, items;
    double max_run_s, status_every_s;
    const char *json, *with_passwords;
    const char *restore, *status, *show, *report, *to_stdout, *test, *list, *make_charset;
    const char *help, *version;
};

enum audit_reading {
    AUDIT_ALL_OPTIONS,
    AUDIT_OVERRIDES, /* refuses those that would change a restored search */
};

void audit_options_init(struct audit_options *options);
void audit_options_free(struct audit_options *options);

/* Adds to the options, and gives -EINVAL for bad usage. */
int audit_options_read(struct audit_options *options, char *const *arguments, size_t count,
                       enum audit_reading reading);

/* Gives the session the arguments that would make these options again. */
int audit_options_save(const struct audit_options *options, struct audit_session *session);

void audit_options_print_help(void);

/* Reads "1.5", "90s", "5m" or "2h". */
bool audit_read_seconds(const char *text, double *seconds);

#endif
