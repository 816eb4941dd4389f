/* Checks a format against its known answers. */
#ifndef AUDIT_ENGINE_SELF_TEST_H
#define AUDIT_ENGINE_SELF_TEST_H

#include "engine/runner.h"

/* The plain implementation, which confirms every hit. */
int audit_self_test_plain(const struct audit_format *format);

/* The runner's searcher. A device tries one answer, since each may cost a compilation. */
int audit_self_test(const struct audit_format *format, struct audit_runner *runner);

#endif
