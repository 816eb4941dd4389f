/* How applications spell the hashes of the auditor's formats. */
#ifndef AUDIT_HASHES_SPELLINGS_H
#define AUDIT_HASHES_SPELLINGS_H

#include "formats/format.h"

/* Where the hash that starts a part of a line ends: at a colon, unless it is hashcat's
 * sha512:ROUNDS:SALT:KEY. */
const char *audit_spelling_end(const char *text);

/* Points `*text` at the hash as its format spells it, which may lie in `room`. Leaves alone what it
 * does not know, and fails for a malformed hash in a spelling that it does. */
int audit_respell(const char **text, char room[AUDIT_MAX_HASH_TEXT]);

#endif
