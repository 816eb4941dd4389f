/* What the parts of the crypt format share. A hash's salt is its text up to the digest, and its
 * digest is the rest of the text. */
#ifndef AUDIT_FORMATS_CRYPT_CRYPT_H
#define AUDIT_FORMATS_CRYPT_CRYPT_H

#include "formats/format.h"
#include "formats/kdf/password.h"

/* Fails unless the system has a libcrypt, and one that may take this hash. Hashes nothing. */
int audit_libcrypt_check(const char *text);

/* The working memory of one thread. Free it with free(). */
struct crypt_data;
int audit_libcrypt_open(struct crypt_data **data);

/* Makes the digest that goes with the salt and digest_size of `targets`. Gives -EDOM if no
 * password can match under that salt. */
int audit_libcrypt_hash(struct crypt_data *data, const struct audit_targets *targets,
                        const struct audit_password *password, uint8_t *digest);

extern const struct audit_searcher audit_crypt_cpu;

#endif
