/* Finds the accounts that have the same password. */
#ifndef AUDIT_REPORT_SHARED_H
#define AUDIT_REPORT_SHARED_H

#include "report/passwords.h"

#include <jansson.h>

/* Adds the groups among these accounts, which it reorders, to the array `groups`. The object
 * `listed` remembers them, so that a group of pwdump lines is not added again for its other format.
 */
void audit_find_shared(const struct audit_passwords *passwords, uint32_t *accounts, size_t count,
                       json_t *groups, json_t *listed);

#endif
