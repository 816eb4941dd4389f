/* Checks that the Argon2 and PBKDF2 tests share. */
#ifndef LULL_TESTS_AUDIT_KDF_CHECK_H
#define LULL_TESTS_AUDIT_KDF_CHECK_H

#include "formats/format.h"

typedef int (*kdf_oracle)(struct audit_hash *hash, const uint16_t *units, uint32_t length);

struct audit_hash kdf_parse(const struct audit_format *format, const char *text);
void kdf_assert_printed(const struct audit_format *format, const char *text, const char *printed);
void kdf_assert_refused(const struct audit_format *format, const char *text, const char *cause);

/* Gives each hash the oracle's digest of a password, which `compute` must match and the CPU's
 * searcher must find, at every level of SIMD. First, a search of the hash `endless` must stop
 * when told to. */
void kdf_check_cpu(const struct audit_format *format, kdf_oracle oracle, const char *endless,
                   struct audit_hash *hashes, size_t count);

/* Likewise for one searcher on each device, with its batch spread over as many buffers as it
 * takes; a rehearsal of `endless` must end too. Skips if there is no device. */
void kdf_check_devices(const struct audit_format *format, kdf_oracle oracle, const char *endless,
                       struct audit_hash *hashes, size_t count);

#endif
