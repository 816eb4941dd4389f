/* Gives the bytes of one pipe to several readers, in fixed memory: the slowest sets the pace. */
#ifndef AUDIT_TEXT_TEE_H
#define AUDIT_TEXT_TEE_H

#include <stddef.h>

struct audit_tee;

/* "-" is standard input. Close the tee even after a failure, and only when nobody reads. */
int audit_tee_open(const char *path, size_t readers, struct audit_tee **tee);
void audit_tee_close(struct audit_tee *tee);

/* The descriptor to read from, which stays the tee's. */
int audit_tee_output(const struct audit_tee *tee, size_t reader);

/* For a reader that will read no more, and would hold up the others. */
void audit_tee_drop(struct audit_tee *tee, size_t reader);

/* Fails if the pipe did. Readers then wait, so that none takes it for the end. */
int audit_tee_check(const struct audit_tee *tee);

#endif
